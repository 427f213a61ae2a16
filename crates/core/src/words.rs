//! Enums that stand for words in JSON and in policies.

/// Declares an enum with the word for each variant, and the ways between the two.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_meta])* #[doc = concat!("`", $word, "`")] $variant,)* }

        #[allow(dead_code, reason = "not every enum is read back")]
        impl $name {
            /// Every variant, in order.
            pub const ALL: &[$name] = &[$(Self::$variant),*];

            /// The variant's word.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// The variant with exactly this word.
            pub fn named(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.as_str() == word)
            }
        }
    };
}
pub(crate) use words;
