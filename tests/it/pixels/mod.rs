//! wave-imgcheck and wave-shrink.
