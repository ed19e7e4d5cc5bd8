//! Properties of the whole macro. What it says about each mistake is in `tests/ui`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

use crate::chart::syntax::{MAX_DEPTH, MAX_STATES};
use crate::chart::{expand, expand_for};

fn every_feature() -> TokenStream {
    quote! {
        impl<'a, T: Clone> Subject<'a, T> {
            states! {
                initial Idle,
                parallel On(Power) {
                    Left { initial A(Vec<T>), B, final C, deep history Again => B },
                    Right { D, final E, history Last },
                    chart Inner(Other: Go),
                },
                final End,
            }
            transitions! {
                Idle + Go | msg::Item<T> [ready && !(in A || ready)] / power => On,
                Idle + Back => Again,
                Idle + _ / defer,
                A + Go / read / raise(Back) => B,
                A | B + after(self.delay) => C,
                B + always [in D] => A,
                D + Go / own => E,
                Right + Back => Last,
                On + entry | exit / tick,
                On + done => End,
                _ + Back / ignore,
                Right + initial / tick => D,
                Last + initial / { self.count += 1 } => E,
                D + every(5) [{ self.count > 0 }] => reenter B & D,
                D + every(5) [else] / tick,
                Inner + entry / invoke(work(1)),
                Inner + done / tick,
            }
            fn ready(&self) -> bool { true }
            fn power(&mut self) -> Result<Power> { todo!() }
            fn read(&mut self, go: &Go, a: Vec<T>, on: &mut Power) {}
            fn own(&mut self, go: On<Go>, me: ActorRef<Self>) {}
            fn work(&self, turn: &mut Turn<Msg>, count: u32) {}
            fn tick(agenda: &mut Agenda<Msg>) {}
        }
    }
}

fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) => [leaves(group.stream()), vec![group.into()]].concat(),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// Changes the token or group that `countdown` reaches, in the order of [`leaves`].
fn mutate(tokens: TokenStream, countdown: &mut isize, with: &[TokenTree]) -> TokenStream {
    let mut mutated = TokenStream::new();
    for mut token in tokens {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), mutate(group.stream(), countdown, with)).into();
        }
        mutated.extend(if *countdown == 0 { with.to_vec() } else { vec![token] });
        *countdown -= 1;
    }
    mutated
}

fn is_refused(output: &TokenStream) -> bool {
    output.to_string().contains(":: core :: compile_error")
}

#[test]
fn no_mutated_table_panics_or_gives_broken_rust() {
    let rounds = std::env::var("XACTOR_MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    let pool = leaves(every_feature());
    let is_name = |token: &TokenTree| token.to_string().starts_with(char::is_uppercase);
    let names = Vec::from_iter(pool.iter().filter(|token| is_name(token)));
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut item = every_feature();
        for _ in 0..random.usize(1..=3) {
            let present = leaves(item.clone());
            let at = random.usize(..present.len());
            let (old, new) = (present[at].clone(), pool[random.usize(..pool.len())].clone());
            let with = match random.u8(..6) {
                // One name for another gets past the parser, to the checks and the generator.
                2.. if is_name(&old) => vec![names[random.usize(..names.len())].clone()],
                0 | 3 => vec![],
                1 | 4 => vec![new, old],
                _ => vec![new],
            };
            item = mutate(item, &mut at.cast_signed(), &with);
        }
        let options = [quote!(message = Msg), quote!(message = Msg, exhaustive)];
        let options = options[usize::from(seed % 8 == 0)].clone();
        let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            expand(options, item.clone())
        }));
        let output = output.unwrap_or_else(|_| panic!("seed {seed}: {item}"));
        // Bodies and expressions are rustc's to judge, and it has parsed the impl before we see it.
        if !is_refused(&output) && syn::parse2::<syn::ItemImpl>(item.clone()).is_ok() {
            accepted += 1;
            let has_own_expressions = [
                "raise (Back)",
                "after (self . delay)",
                "{ self . count += 1 }",
                "{ self . count > 0 }",
                "every (5) [{",
                "every (5) [else",
                "work (1)",
            ]
            .iter()
            .all(|expression| item.to_string().contains(expression));
            let parsed = syn::parse2::<syn::File>(output);
            assert!(parsed.is_ok() || !has_own_expressions, "seed {seed}: {item}");
        }
    }
    assert!(accepted > rounds / 50, "only {accepted} tables reached the generator");
}

fn expand_table(states: &str, rows: &str) -> TokenStream {
    let item = format!(
        "impl Subject {{ states! {{ {states} }} transitions! {{ {rows} }} fn act(&mut self) {{}} \
         }}"
    );
    expand(quote!(message = Msg), item.parse().unwrap())
}

/// Two parents of `size` leaves with hooks, and rows from each parent to each leaf of the other.
fn size_of_code(size: usize, parent: &str) -> usize {
    let mark = if parent.is_empty() { "initial" } else { "" };
    let leaves = |name| String::from_iter((0..size).map(|at| format!("{name}{at},")));
    let states =
        format!("initial {parent} P {{ {mark} {} }}, Q {{ initial {} }}", leaves("A"), leaves("B"));
    let rows = (0..size).map(|at| {
        format!(
            "A{at} | B{at} + entry | exit / act, P + E{at} => B{at}, Q + E{at} => A{at}, A{at} + \
             Leave => Q, _ + F{at} => P,"
        )
    });
    let output = expand_table(&states, &String::from_iter(rows));
    assert!(!is_refused(&output));
    self::leaves(output).len()
}

#[test]
fn the_table_that_is_mutated_is_right_as_it_stands() {
    assert!(!is_refused(&expand(quote!(message = Msg), every_feature())));
}

#[test]
fn code_grows_with_rows_plus_states() {
    for parent in ["", "parallel"] {
        let (small, large) = (size_of_code(20, parent), size_of_code(80, parent));
        assert!(large < 4 * small, "{small} tokens became {large}");
    }
}

#[test]
fn the_limits_are_exact() {
    let wide = |count: usize| {
        let states = String::from_iter((1..count).map(|at| format!("S{at},")));
        expand_table(&format!("initial parallel P {{ {states} }}"), "")
    };
    let deep = |depth: usize| {
        let open = String::from_iter((0..depth).map(|at| format!("initial S{at} {{")));
        expand_table(&(open + &"}".repeat(depth)), "")
    };
    let outputs = [wide(MAX_STATES), wide(MAX_STATES + 1), deep(MAX_DEPTH), deep(MAX_DEPTH + 1)];
    assert_eq!(outputs.each_ref().map(is_refused), [false, true, false, true]);
}

#[test]
fn an_editor_finds_a_name_at_one_offset_however_the_row_is_typed() {
    let offset = |row: &str, name: &str| {
        let item = format!("impl S {{ states! {{ initial A, B }} transitions! {{ {row} }} }}");
        let output = expand_for(true, quote!(message = Msg), item.parse().unwrap());
        output.to_string().find(&format!("__State :: {name} ;")).unwrap()
    };
    let whole = offset("A + Go => B", "B");
    assert_eq!(offset("A + Go => Marker", "Marker"), whole);
    assert_eq!(offset("A + Go =>", "__missing"), whole);
}

#[test]
fn an_editor_can_complete_an_event_after_its_module() {
    let item = quote!(impl S { states! { initial A } transitions! { A + msg::, } });
    let output = expand_for(true, quote!(message = Msg), item).to_string();
    assert!(output.contains("let _ : msg :: __missing ;"));
}
