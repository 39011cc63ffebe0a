//! The names of a public enum's variants, written once for parsing, display and listing.

/// Gives an enum `ALL`, `name`, `Display` and `FromStr`. `$what` is what a message calls a variant.
macro_rules! named {
    ($type:ident, $what:literal, { $($variant:ident => $name:literal),+ $(,)? }) => {
        impl $type {
            /// Every variant of this release.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> $crate::error::Result<Self> {
                match text {
                    $($name => Ok(Self::$variant),)+
                    _ => Err($crate::error::Error::usage(format!(
                        "there is no {} {}",
                        $what,
                        $crate::error::quoted(text)
                    ))
                    .note(format!("choose one of {}", [$($name),+].join(", ")))),
                }
            }
        }
    };
}
pub(crate) use named;
