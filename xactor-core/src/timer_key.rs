use alloc::borrow::Cow;
use alloc::string::String;

/// Names one of an actor's timers: a `&'static str`, a `String` or a `u64`.
///
/// Two strings with the same text are the same key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimerKey(pub(crate) Key);

/// Signals wait under keys of their own, which no user's key can equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Number(u64),
    Name(Cow<'static, str>),
    Timeout(u32),
    Ended(u64),
}

impl Key {
    /// `==`, without reading the text of a literal that is compared with itself.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Name(a), Self::Name(b)) => core::ptr::eq::<str>(&**a, &**b) || a == b,
            _ => self == other,
        }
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
