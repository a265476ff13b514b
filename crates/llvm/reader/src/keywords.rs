//! Enums whose variants are keywords of the text format.

/// Variants are listed in the order of their bitcode numbers, where they have any.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == $text.as_bytes() { return Some(Self::$variant); })*
                None
            }
        }
    };
}
