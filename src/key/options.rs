//! The settings that say how values are written. They hold for every key of an order.

use super::Decimal;

#[derive(Clone, Debug, Default)]
pub struct ValueOptions {
    pub decimal: Option<Decimal>,
    pub date_format: Option<String>,
    pub zone: Option<String>,
    /// `YYYY` or `YYYY-MM`.
    pub year: Option<String>,
    pub locale: Option<String>,
    /// Marks for a missing value, beside the usual ones.
    pub missing: Vec<String>,
}
