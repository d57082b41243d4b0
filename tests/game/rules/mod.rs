//! Simulation tests: the game rules, checked against independently calculated values.

pub mod arena;
mod autopilot;
mod balance;
mod builtin_content;
mod campaign;
pub mod catacombs;
mod enemies;
mod fairness;
mod level_scripts;
pub mod loot;
mod maps;
mod modifiers;
mod paste_nodes;
mod players;
mod progression;
mod skills;
mod statuses;
mod stress;
mod travel;
mod trees;
mod waves;
