//! The analyses' statistics against SciPy's, and their arithmetic on small sheets.

mod arithmetic;
mod presentation;
mod reference;
mod sheets;
mod whole;
