use alloc::borrow::Cow;
use alloc::string::String;

/// Names one of an actor's timers: a `&'static str`, a `String` or a `u64`.
///
/// Two strings with the same text are the same key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimerKey(pub(crate) Key);

/// What finds one of an actor's pending entries. Only the first two are users' keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Number(u64),
    Name(Cow<'static, str>),
    Timeout(u32),
    Watch(u64),
    Couple(u64),
    Job(u64),
}

impl TimerKey {
    /// Its text, or else its number.
    #[doc(hidden)]
    pub fn text_or_number(&self) -> Result<&str, u64> {
        match &self.0 {
            Key::Name(name) => Ok(name),
            &Key::Number(number) => Err(number),
            _ => unreachable!("a user's key is a text or a number"),
        }
    }
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

impl Key {
    /// `==`, without reading the text of a literal that is compared with itself.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Name(a), Self::Name(b)) => core::ptr::eq::<str>(&**a, &**b) || a == b,
            _ => self == other,
        }
    }

    /// A hash of an actor's key. No order of events depends on it.
    pub fn digest(&self, owner: u32) -> u64 {
        let mix = |hash: u64, word: u64| {
            let product = u128::from(hash ^ word) * u128::from(GOLDEN_RATIO);
            (product >> 64) as u64 ^ product as u64
        };
        let seed = mix(GOLDEN_RATIO, owner.into());
        let hash = match *self {
            Self::Number(n) | Self::Watch(n) | Self::Couple(n) | Self::Job(n) => mix(seed, n),
            Self::Timeout(number) => mix(seed, number.into()),
            Self::Name(ref name) => name.bytes().map(u64::from).fold(seed, mix),
        };
        mix(hash, 0)
    }
}

impl From<&'static str> for TimerKey {
    #[inline]
    fn from(name: &'static str) -> Self {
        Self(Key::Name(Cow::Borrowed(name)))
    }
}

impl From<String> for TimerKey {
    #[inline]
    fn from(name: String) -> Self {
        Self(Key::Name(Cow::Owned(name)))
    }
}

impl From<u64> for TimerKey {
    #[inline]
    fn from(number: u64) -> Self {
        Self(Key::Number(number))
    }
}
