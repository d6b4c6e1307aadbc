//! The C interface of Dalsegno.
