//! The combat log: role skill hits, and each combo followed by the hits that it boosted.

use crate::content::{Content, Id, Skill, Ticks};
use crate::sim::{Event, Faction, GameState, RunEvent};
use std::collections::VecDeque;

const MAX_ENTRIES: usize = 7;
/// Prevents a combo's own hits from evicting its entry.
const MAX_HIT_ENTRIES_PER_COMBO: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum LogEntry {
    Combo(usize),
    /// Consecutive hits of one skill, and their total damage.
    Hits {
        skill: Id<Skill>,
        count: u32,
        damage: f32,
    },
}

#[derive(Default)]
pub struct CombatLog {
    /// Entries with their timestamps, oldest first.
    pub entries: VecDeque<(LogEntry, Ticks)>,
}

impl CombatLog {
    pub fn record_events(&mut self, content: &Content, state: &GameState, events: &[Event]) {
        let (now, Some(party)) = (state.world.now, &state.world.party) else { return };
        for event in events {
            match *event {
                Event::LevelEntered => self.entries.clear(),
                Event::Run(RunEvent::Combo(combo)) => self.entries.push_back((LogEntry::Combo(combo), now)),
                Event::Hit(hit) if hit.faction == Faction::Enemy => {
                    let Some(skill) = hit.skill else { continue };
                    let is_role_skill =
                        party.members.iter().any(|member| content.catacombs.roles[member.role].skill == skill);
                    if is_role_skill || party.combos.iter().any(|combo| now < combo.end_tick) {
                        self.add_hit(skill, hit.amount, now, is_role_skill);
                    }
                }
                _ => {}
            }
        }
        self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
    }

    fn add_hit(&mut self, skill: Id<Skill>, amount: f32, now: Ticks, must_show: bool) {
        let since_combo = self.entries.iter_mut().rev().take_while(|(entry, _)| matches!(entry, LogEntry::Hits { .. }));
        let mut recent: Vec<_> =
            since_combo.filter(|(_, timestamp)| now - *timestamp < Ticks::SECOND.mul_f32(3.0)).collect();
        let has_capacity = must_show || recent.len() < MAX_HIT_ENTRIES_PER_COMBO;
        match recent
            .iter_mut()
            .find(|(entry, _)| matches!(entry, LogEntry::Hits { skill: entry_skill, .. } if *entry_skill == skill))
        {
            Some((LogEntry::Hits { count, damage, .. }, _)) => (*count, *damage) = (*count + 1, *damage + amount),
            _ if has_capacity => self.entries.push_back((LogEntry::Hits { skill, count: 1, damage: amount }, now)),
            _ => {}
        }
    }
}
