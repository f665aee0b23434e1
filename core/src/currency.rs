//! The currency of prices, costs and spending caps.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A three-letter code such as `USD`. It only labels amounts, which are never converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Currency([u8; 3]);

impl Currency {
    /// The default in the form and on the command line.
    pub const USD: Self = Self(*b"USD");
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a currency is a three-letter code, such as USD or EUR")]
pub struct InvalidCurrency;

impl FromStr for Currency {
    type Err = InvalidCurrency;

    fn from_str(code: &str) -> Result<Self, InvalidCurrency> {
        <[u8; 3]>::try_from(code.as_bytes())
            .ok()
            .filter(|letters| letters.iter().all(u8::is_ascii_alphabetic))
            .map(|letters| Self(letters.map(|letter| letter.to_ascii_uppercase())))
            .ok_or(InvalidCurrency)
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.iter()).try_for_each(|&letter| formatter.write_char(letter.into()))
    }
}

impl TryFrom<String> for Currency {
    type Error = InvalidCurrency;

    fn try_from(code: String) -> Result<Self, InvalidCurrency> {
        code.parse()
    }
}

impl From<Currency> for String {
    fn from(currency: Currency) -> Self {
        currency.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::money;
    use crate::model::Prices;

    #[test]
    fn a_currency_is_three_ascii_letters() {
        assert_eq!("usd".parse(), Ok(Currency::USD));
        for code in ["", "$", "€", "EURO", "U5D"] {
            assert_eq!(code.parse::<Currency>(), Err(InvalidCurrency), "{code}");
        }
    }

    #[test]
    fn amounts_show_their_currency() {
        assert_eq!(money(12.5, "eur".parse().ok()), "12.50 EUR");
        assert_eq!(money(1e-9, Some(Currency::USD)), "0.0001 USD");
    }

    #[test]
    fn prices_stored_without_a_currency_are_not_given_one() {
        let stored = r#"{"input":1.0,"output":2.0}"#;
        let prices: Prices = serde_json::from_str(stored).unwrap();
        assert_eq!(money(prices.output, prices.currency), "2.00");
        assert_eq!(serde_json::to_string(&prices).unwrap(), stored);
    }
}
