//! Every public item of the first release, with its signature. If this stops compiling, so do
//! users' programs: add to these lists, but never change or remove an entry.

#![allow(dead_code, reason = "compiling is the test")]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// All five auto traits.
trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Auto for T {}

const fn any<T>() -> T {
    unreachable!()
}

macro_rules! implements {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

/// Constants have these types, and functions coerce to them.
macro_rules! items {
    ($owner:ident { $($($name:ident),+: $type:ty;)+ }) => {
        const _: () = { $($(let _: $type = $owner::$name;)+)+ };
    };
}

/// As `items`, and each can be called in a constant.
macro_rules! const_functions {
    ($owner:ident { $($($name:ident),+: fn $inputs:tt -> $output:ty;)+ }) => {
        items!($owner { $($($name),+: fn $inputs -> $output;)+ });
        const _: () = {
            const fn call() { $($(const_functions!(@call $owner::$name, $inputs);)+)+ }
        };
    };
    (@call $function:path, ($($input:ty),*)) => {
        let _ = $function($(super::any::<$input>()),*);
    };
}

/// The first variants, in the order that `as usize` shows.
macro_rules! variants {
    ($owner:ident: $($name:ident)+) => {
        const _: () = {
            let mut place = 0;
            $(place += 1; assert!($owner::$name as usize + 1 == place);)+
        };
    };
}

/// As `variants`, and a `match` on them needs no wildcard.
macro_rules! all_variants {
    ($owner:ident: $($name:ident)+) => {
        variants!($owner: $($name)+);
        const _: fn($owner) = |value| match value { $($owner::$name => ()),+ };
    };
}

mod chess;
mod root;
mod stats;
