pub mod conversation;
pub mod decision;
pub mod growth;
pub mod hook;
pub mod peers;
pub mod policies;
pub mod service;
