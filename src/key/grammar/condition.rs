//! Parsing `COLUMN=LIST`, `COLUMN!=LIST` and `COLUMN[:OPTION]...>VALUE`.

use std::str::FromStr;

use super::parse_key;
use super::part::Part;
use crate::error::{Error, Result};
use crate::key::condition::{Comparison, Condition, Test};

/// Each comes before those that it starts with.
const OPERATORS: [&str; 6] = ["!=", ">=", "<=", "=", ">", "<"];
const EXAMPLES: &str = "write it like level=error,warn or 'status!=200' or 'ms>2000'";

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let whole = Part::whole(text)?;
        let Some((head, operator, rest)) = whole.split_at_first(&OPERATORS) else {
            let error = whole.error("--only has to list values, or compare with one", EXAMPLES);
            return Err(error.note("without its quotes, the shell takes > and < for itself"));
        };
        if operator == "=" && rest.raw().len() > 1 && rest.raw().starts_with('=') {
            return Err(rest.error("there is no ==", "write one =, or \\= for an = in the value"));
        }
        if matches!(operator, "=" | "!=") {
            let test = if operator == "=" { Test::Listed } else { Test::Unlisted };
            return Ok(Self { key: parse_key(head, Some(rest), true)?, test });
        }
        let (key, value) = (parse_key(head, None, false)?, rest.literal());
        if value.is_empty() {
            return Err(rest.error("there is no value to compare with", EXAMPLES));
        }
        if key.descending || key.missing_first {
            return Err(head.error("a comparison takes only a type as its option", EXAMPLES));
        }
        let (keeps_greater, keeps_equal) = (operator.starts_with('>'), operator.ends_with('='));
        Ok(Self { key, test: Test::Compare(Comparison { value, keeps_greater, keeps_equal }) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_operator_that_is_not_escaped_counts() {
        let parts = |text: &str| {
            let Condition { key, test } = text.parse().unwrap();
            (key.column.name, test)
        };
        assert_eq!(parts("tag=<none>,a!=b"), ("tag".into(), Test::Listed));
        assert_eq!(parts(r"a\>b! != x,x"), ("a>b!".into(), Test::Unlisted));
        let value = "10:30=".into();
        let at_most = Comparison { value, keeps_greater: false, keeps_equal: true };
        assert_eq!(parts("at:text <= 10:30="), ("at".into(), Test::Compare(at_most)));
        for wrong in ["ms", "ms>", ">5", "ms==5", "ms:desc>5", "ms:num!=5"] {
            assert!(wrong.parse::<Condition>().unwrap_err().to_string().contains('^'), "{wrong}");
        }
    }
}
