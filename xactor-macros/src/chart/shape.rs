//! The parts of a row that do not go together, whatever its states are.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::syntax::{Action, Row, Trigger, TriggerKind};
use crate::errors::Errors;

pub fn is_well_formed(row: &Row, errors: &mut Errors) -> bool {
    let mistake = in_actions(row).or_else(|| in_hook(row)).or_else(|| in_initial(row));
    let mistake = mistake.or_else(|| row.triggers.iter().find_map(in_period));
    mistake.map(|(tokens, message)| errors.at(tokens, message)).is_none()
}

type Mistake = Option<(TokenStream, &'static str)>;

fn at(tokens: impl ToTokens, message: &'static str) -> Mistake {
    Some((tokens.into_token_stream(), message))
}

fn in_actions(row: &Row) -> Mistake {
    let all =
        |test: fn(&TriggerKind) -> bool| row.triggers.iter().all(|trigger| test(&trigger.kind));
    let is_alone = row.actions.len() == 1 && row.targets.is_empty();
    row.actions.iter().find_map(|action| match action {
        Action::Defer(word)
            if !all(|it| matches!(it, TriggerKind::Event(_) | TriggerKind::Any)) =>
        {
            at(word, "only a message can be deferred; remove `defer`")
        }
        Action::Defer(word) if !is_alone => at(
            word,
            "`defer` holds the message and fires nothing, so its row has no other action and no \
             target",
        ),
        Action::Ignore(word) if !is_alone => at(
            word,
            "`ignore` does nothing, so its row has no other action and no target; remove it",
        ),
        Action::Invoke(word, _) if !all(|it| matches!(it, TriggerKind::Entry)) => at(
            word,
            "`invoke` ties work to a state for as long as that is active, so it goes in a row of \
             its own: `State + entry / invoke(work)`",
        ),
        _ => None,
    })
}

fn in_hook(row: &Row) -> Mistake {
    row.triggers.iter().find(|it| matches!(it.kind, TriggerKind::Entry | TriggerKind::Exit))?;
    let targets = &row.targets;
    match &row.otherwise {
        _ if !targets.is_empty() => at(
            quote!(#(#targets)*),
            "an `entry` or `exit` row only runs actions; to move on at once, use `always`",
        ),
        Some(otherwise) => at(
            otherwise,
            "every `entry` or `exit` row of a state runs, so this one would too; give it the \
             opposite guard, with `!`",
        ),
        None => None,
    }
}

fn in_initial(row: &Row) -> Mistake {
    let initial = row.triggers.iter().find(|it| matches!(it.kind, TriggerKind::Initial))?;
    let guard = row.guard.as_ref().map(|(_, brackets)| brackets).or(row.otherwise.as_ref());
    match (guard, &row.reenter) {
        _ if row.triggers.len() > 1 => at(&initial.tokens, "`initial` needs a row of its own"),
        _ if row.targets.is_empty() => {
            at(&initial.tokens, "an `initial` row says which state to enter; add `=> Target`")
        }
        (Some(guard), _) => at(
            guard,
            "an `initial` row has no guard; to choose, enter a state that has guarded `always` rows",
        ),
        (_, Some(reenter)) => at(reenter, "an `initial` row leaves no state; remove `reenter`"),
        (None, None) => None,
    }
}

fn in_period(trigger: &Trigger) -> Mistake {
    let TriggerKind::Every(period) = &trigger.kind else { return None };
    syn::parse2::<syn::LitInt>(period.clone()).ok().filter(|it| it.base10_digits() == "0")?;
    at(period, "a period is at least 1; to act again at once, use `always` with a guard")
}
