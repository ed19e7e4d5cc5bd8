//! The bank with several enums, each beside one of the same size that owns no heap data.

use super::bank::Size;
use crate::race::Plan;

/// Two modules with the bank. In `plain`, each of these fields is as many plain words.
macro_rules! twins {
    ($name:ident { $($variant:ident($field:ty),)* } $($more:ident)*) => {
        mod $name {
            twins!(@ heap { $($variant($field),)* $($more(u32),)* });
            twins!(@ plain { $($variant([u64; size_of::<$field>() / 8]),)* $($more(u32),)* });
        }
    };
    (@ $name:ident { $($variants:tt)* }) => {
        pub mod $name {
            #[derive(xactor::Message)]
            pub enum Msg {
                Debit { to: ActorRef, teller: ActorRef, cents: u64 },
                Credit { teller: ActorRef, cents: u64 },
                Booked,
                $($variants)*
            }

            crate::programs::bank::bank!();
        }
    };
}

pub enum Command {
    _Say(String),
    _Move(u64, u64),
    _Batch(Vec<Command>),
}

twins!(five { Text(String), Order(crate::messages::Order), });

twins!(shared {
    Blob(std::sync::Arc<[u8]>),
    Job(Box<dyn FnOnce()>),
    Index(std::collections::HashMap<String, u64>),
    Sorted(std::collections::BTreeMap<u64, String>),
    Nested(crate::programs::enums::Command),
});

twins!(large { Text(String), Bytes(Vec<u8>), Boxed(Box<crate::messages::Order>), }
    V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15 V16 V17
    V18 V19 V20 V21 V22 V23 V24 V25 V26 V27 V28 V29 V30 V31 V32 V33 V34 V35
    V36 V37 V38 V39 V40 V41 V42 V43 V44 V45 V46 V47 V48 V49 V50 V51 V52 V53
    V54 V55 V56 V57 V58 V59 V60 V61 V62 V63 V64 V65 V66 V67 V68 V69 V70 V71
    V72 V73 V74 V75 V76 V77 V78 V79 V80 V81 V82 V83 V84 V85 V86 V87 V88 V89
    V90 V91 V92 V93 V94 V95 V96 V97 V98 V99 V100 V101 V102 V103 V104 V105 V106 V107
    V108 V109 V110 V111 V112 V113 V114 V115 V116 V117 V118 V119 V120 V121 V122 V123 V124 V125
    V126 V127 V128 V129 V130 V131 V132 V133 V134 V135 V136 V137 V138 V139 V140 V141 V142 V143
    V144 V145 V146 V147 V148 V149 V150 V151 V152 V153 V154 V155 V156 V157 V158 V159 V160 V161
    V162 V163 V164 V165 V166 V167 V168 V169 V170 V171 V172 V173 V174 V175 V176 V177 V178 V179
    V180 V181 V182 V183 V184 V185 V186 V187 V188 V189 V190 V191 V192 V193
);

pub fn report(plan: &Plan) {
    let (mut table, size) =
        (plan.table("Enums, ns", &["with heap data", "without"]), Size::of(plan, 1));
    for (name, heap, plain) in [
        ("enum of 5 variants", five::heap::run as fn(_) -> _, five::plain::run as fn(_) -> _),
        ("enum with Arc, Box, maps and an enum", shared::heap::run, shared::plain::run),
        ("enum of 200 variants", large::heap::run, large::plain::run),
    ] {
        table.race(name, size.messages(), &[&|| heap(size), &|| plain(size)]);
    }
}
