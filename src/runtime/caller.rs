/// The span that some work belongs to, with the feature `tracing`. Without it, nothing.
#[derive(Debug)]
pub struct Caller(#[cfg(feature = "tracing")] pub tracing::Span);

impl Caller {
    #[inline]
    pub fn current() -> Self {
        Self(
            #[cfg(feature = "tracing")]
            tracing::Span::current(),
        )
    }

    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        #[cfg(feature = "tracing")]
        let _entered = self.0.enter();
        work()
    }
}
