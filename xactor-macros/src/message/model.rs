//! What the derive needs to know of an enum.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Fields, GenericParam, Path, Token, Type, Variant, parse_quote,
};

use crate::block::generics::ident_of;
use crate::errors::Errors;
use crate::tokens::{
    generated_at, last_segment, mentions, name, peel, replace_self, snake_case, squashed, text,
    type_name,
};

pub struct Model<'a> {
    pub input: &'a DeriveInput,
    pub library: Path,
    pub module: Ident,
    pub derives: Vec<Path>,
    pub variants: Vec<(&'a Variant, EventType<'a>)>,
    /// What each `reply` says, by its variant.
    replies: HashMap<&'a Ident, TokenStream>,
}

pub enum EventType<'a> {
    /// The type of the variant's one field.
    Field(&'a Type),
    /// A struct that the derive declares, with these of the enum's parameters.
    Declared(Vec<&'a GenericParam>),
    /// Each event of this enum.
    Included(&'a Type),
}

impl<'a> Model<'a> {
    pub fn read(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        let Data::Enum(data) = &input.data else {
            let ident = &input.ident;
            errors.at(
                ident,
                format!(
                    "`Message` is derived on an enum of events; to send `{ident}`, give that enum \
                     the variant `{ident}({ident})`"
                ),
            );
            return None;
        };
        let mut model = Self {
            input,
            library: parse_quote!(::xactor),
            module: input.ident.clone(),
            derives: Vec::new(),
            variants: Vec::new(),
            replies: HashMap::new(),
        };
        let renamed = model.read_options(errors);
        for variant in &data.variants {
            let event = model.event_type(variant, errors);
            model.variants.push((variant, event));
        }
        if !renamed && model.declares_events() {
            model.module = default_module(&input.ident, errors)?;
        }
        Some(model)
    }

    pub fn declares_events(&self) -> bool {
        self.variants.iter().any(|(_, event)| matches!(event, EventType::Declared(_)))
    }

    pub fn includes(&self) -> impl Iterator<Item = &'a Type> {
        self.variants.iter().filter_map(|(_, event)| match event {
            EventType::Included(included) => Some(*included),
            _ => None,
        })
    }

    pub fn reply_of(&self, variant: &Variant) -> Option<&TokenStream> {
        self.replies.get(&variant.ident)
    }

    /// The enum, with its parameters.
    pub fn own_type(&self) -> TokenStream {
        let (ident, arguments) = (&self.input.ident, self.input.generics.split_for_impl().1);
        quote!(#ident #arguments)
    }

    /// Says whether the options name the module.
    fn read_options(&mut self, errors: &mut Errors) -> bool {
        let mut renamed = false;
        each_option(&self.input.attrs, errors, |option| {
            if option.path.is_ident("module") {
                self.module = option.value()?.parse()?;
                renamed = true;
            } else if option.path.is_ident("crate") {
                self.library = option.value()?.call(Path::parse_mod_style)?;
            } else if option.path.is_ident("derive") {
                let list;
                syn::parenthesized!(list in option.input);
                self.derives.extend(Punctuated::<Path, Token![,]>::parse_terminated(&list)?);
            } else {
                return Err(option.error(
                    "an enum's options are `module = name`, `derive(…)` and `crate = path`",
                ));
            }
            Ok(())
        });
        renamed
    }

    fn event_type(&mut self, variant: &'a Variant, errors: &mut Errors) -> EventType<'a> {
        let (mut marked, mut is_included) = (false, false);
        each_option(&variant.attrs, errors, |option| {
            if option.path.is_ident("event") {
                marked = true;
            } else if option.path.is_ident("include") {
                is_included = true;
            } else if option.path.is_ident("reply") {
                let usage = "name the answer's variant: `#[message(reply = Answer)]`";
                let value = option.value().map_err(|_| option.error(usage))?;
                let name = Punctuated::<Ident, Token![.]>::parse_separated_nonempty(value)
                    .ok()
                    .filter(|_| value.is_empty() || value.peek(Token![,]))
                    .ok_or_else(|| option.error(usage))?;
                if self.replies.insert(&variant.ident, name.into_token_stream()).is_some() {
                    return Err(option.error("a question has one answer; remove one `reply`"));
                }
            } else {
                return Err(option
                    .error("a variant's options are `event`, `reply = Variant` and `include`"));
            }
            Ok(())
        });
        if is_included {
            match self.included(variant, marked) {
                Ok(included) => return EventType::Included(included),
                Err(mistake) => errors.at(&variant.ident, mistake),
            }
        }
        let only_field = variant
            .fields
            .iter()
            .next()
            .filter(|_| variant.fields.len() == 1)
            .map(|field| &field.ty);
        let has_its_name = |ty: &Type| {
            last_segment(ty).is_some_and(|last| name(&last.ident) == name(&variant.ident))
        };
        match only_field {
            Some(ty)
                if marked || matches!(variant.fields, Fields::Unnamed(_)) && has_its_name(ty) =>
            {
                match self.objection_to(ty) {
                    None => return EventType::Field(ty),
                    Some(objection) if marked => errors.at(ty, objection),
                    Some(_) => {}
                }
            }
            None if marked => errors.at(
                &variant.ident,
                "`#[message(event)]` makes a field's type the event, so it needs a variant with \
                 exactly one field",
            ),
            _ => {}
        }
        let fields = variant.fields.iter().map(|field| &field.ty);
        EventType::Declared(
            self.parameters_of(&replace_self(quote!(#(#fields)*), &self.own_type())),
        )
    }

    fn included(&self, variant: &'a Variant, is_event: bool) -> Result<&'a Type, &'static str> {
        let ty = match &variant.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => peel(&fields.unnamed[0].ty),
            _ => return Err("`include` needs a variant whose one field is an enum: `Name(Enum)`"),
        };
        let is_plain = |path: &Path| path.segments.iter().all(|it| it.arguments.is_none());
        match ty {
            _ if is_event || self.reply_of(variant).is_some() => {
                Err("`include` takes no other option; put that on the included enum's variants")
            }
            Type::Path(path) if type_name(ty) == "Message" && is_plain(&path.path) => {
                Err("an enum called `Message` cannot be included, since the derive has that name; \
                 rename the enum")
            }
            Type::Path(path)
                if path.qself.is_none()
                    && is_plain(&path.path)
                    && self.parameters_of(&ty.to_token_stream()).is_empty() =>
            {
                Ok(ty)
            }
            _ => Err("only an enum with no generic parameters can be included, and not in a `Box`"),
        }
    }

    fn objection_to(&self, ty: &Type) -> Option<String> {
        let is_parameter =
            |ident: &Ident| self.input.generics.type_params().any(|own| own.ident == *ident);
        if let Type::Path(path) = peel(ty)
            && match &path.qself {
                Some(owner) => !self.parameters_of(&owner.ty.to_token_stream()).is_empty(),
                None => is_parameter(&path.path.segments[0].ident),
            }
        {
            return Some(
                "a type parameter could be any event, so it cannot be one; remove \
                 `#[message(event)]`"
                    .into(),
            );
        }
        let is_same = |event: &EventType<'_>| match event {
            EventType::Field(other) => squashed(other) == squashed(ty),
            _ => false,
        };
        let (other, _) = self.variants.iter().find(|(_, event)| is_same(event))?;
        Some(format!(
            "`{}` is already the event of `{}`; remove `#[message(event)]` from one of them",
            text(ty),
            other.ident
        ))
    }

    fn parameters_of(&self, fields: &TokenStream) -> Vec<&'a GenericParam> {
        self.input
            .generics
            .params
            .iter()
            .filter(|parameter| mentions(fields, ident_of(parameter)))
            .collect()
    }
}

fn default_module(ident: &Ident, errors: &mut Errors) -> Option<Ident> {
    let (snake, span) = (snake_case(&name(ident)), generated_at(ident.span()));
    if ["crate", "super", "self"].contains(&snake.as_str()) || snake == name(ident) {
        errors.at(
            ident,
            format!(
                "the events' module cannot be called `{snake}`; name it with `#[message(module = \
                 name)]`"
            ),
        );
        return None;
    }
    // Raw, in case it is a keyword. rustc prints it plainly if it is not.
    Some(Ident::new_raw(&snake, span))
}

fn each_option(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut read: impl FnMut(syn::meta::ParseNestedMeta<'_>) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("message")) {
        if let Err(error) = attribute.parse_nested_meta(&mut read) {
            errors.push(error);
        }
    }
}
