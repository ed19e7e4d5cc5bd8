//! What each parameter of a method asks for, judged by its name and type.

use syn::{FnArg, Pat, PatType, Type};

use super::method::{Method, is_on};
use super::options::Options;
use crate::tokens::{last_segment, name, peel, type_arguments, type_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owned,
    Shared,
    Mutable,
}

pub struct Parameter<'a> {
    pub written: &'a PatType,
    /// Without leading underscores; empty for a pattern.
    pub name: String,
    /// Its type, without `On` and `&`.
    pub subject: &'a Type,
    pub access: Access,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `On<E>`: the event and the turn.
    On,
    Event,
    Turn,
    Me,
    Reply,
    Agenda,
    Context,
    /// The data of the state with this index.
    Data(usize),
    /// The argument that its row gives at this place.
    Argument(usize),
}

impl<'a> Parameter<'a> {
    pub fn all_of(method: &'a Method, options: &Options) -> Vec<Self> {
        let typed = method.signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(written) => Some(written),
            FnArg::Receiver(_) => None,
        });
        typed.map(|written| Self::read(written, options)).collect()
    }

    fn read(written: &'a PatType, options: &Options) -> Self {
        let name = match &*written.pat {
            Pat::Ident(binding) => name(&binding.ident).trim_start_matches('_').to_owned(),
            _ => String::new(),
        };
        let arguments = |ty| last_segment(ty).map(type_arguments).unwrap_or_default();
        if is_on(&written.ty) {
            let (subject, access) = dereference(arguments(&written.ty)[0]);
            return Self { written, name, subject, access, role: Role::On };
        }
        let (subject, access) = dereference(&written.ty);
        let is_context =
            |context: &Type| access != Access::Owned && type_name(context) == type_name(subject);
        // A user's own event may be called `Turn`, but ours always has its message type.
        let role = match (type_name(subject).as_str(), arguments(subject).is_empty()) {
            _ if options.context.as_ref().is_some_and(is_context) => Role::Context,
            ("Turn", false) => Role::Turn,
            ("Reply", false) if access == Access::Owned => Role::Reply,
            ("Agenda", false) => Role::Agenda,
            ("ActorRef", _) if access == Access::Owned && name == "me" => Role::Me,
            ("ActorRef", false) if type_name(arguments(subject)[0]) == "Self" => Role::Me,
            _ => Role::Event,
        };
        Self { written, name, subject, access, role }
    }

    /// The `A` of a `Reply<A>`.
    pub fn answer(&self) -> Option<&'a Type> {
        let arguments = last_segment(self.subject).map(type_arguments)?;
        arguments.first().copied().filter(|_| self.role == Role::Reply)
    }

    pub fn takes_event(&self) -> bool {
        matches!(self.role, Role::On | Role::Event)
    }

    pub fn takes_turn(&self) -> bool {
        matches!(self.role, Role::On | Role::Turn)
    }

    /// Whether it takes the message enum itself, and so any variant.
    pub fn takes_whole_message(&self, options: &Options) -> bool {
        self.takes_event() && type_name(self.subject) == type_name(&options.message)
    }

    /// Whether its event is one of the method's own type parameters.
    pub fn takes_any_event(&self, method: &Method) -> bool {
        let name = type_name(self.subject);
        matches!(peel(self.subject), Type::ImplTrait(_))
            || method.signature.generics.type_params().any(|own| own.ident == name)
    }
}

fn dereference(ty: &Type) -> (&Type, Access) {
    match peel(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => {
            (&reference.elem, Access::Mutable)
        }
        Type::Reference(reference) => (&reference.elem, Access::Shared),
        other => (other, Access::Owned),
    }
}
