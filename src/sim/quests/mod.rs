//! Story state: quest progress, dialogue choices and cleared dungeon tiers.

mod checkpoint;
mod dialogue;
mod guidance;
mod tiers;

pub use dialogue::DialogueState;
pub use guidance::Guidance;

use super::{Event, Hero};
use crate::content::{Content, Cutscene, Id, Objective, Quest, QuestState, StoryCondition};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Quests are stored by name, so progress in a removed mod is preserved until it is reinstalled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoryState {
    pub active: Vec<QuestProgress>,
    pub completed: Vec<String>,
    /// An index into `active`.
    pub tracked: usize,
    pub choices: BTreeSet<String>,
    /// The highest tier cleared in each repeatable dungeon.
    pub tiers: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestProgress {
    pub id: String,
    /// The progress count of each objective.
    pub counts: Vec<u32>,
}

impl StoryState {
    pub fn get_quest_state(&self, content: &Content, id: Id<Quest>) -> QuestState {
        let quest = &content.quests[id];
        let previous = content.quests.values().take(id.index()).last();
        if self.completed.contains(&quest.id) {
            QuestState::Done
        } else if self.active.iter().any(|progress| progress.id == quest.id) {
            QuestState::Active
        } else if quest.is_unlocked.unwrap_or(true)
            || previous.is_none_or(|previous| self.completed.contains(&previous.id))
        {
            QuestState::Available
        } else {
            QuestState::Locked
        }
    }

    /// The progress count of `objective`.
    pub fn get_objective_count(&self, quest: &Quest, objective: usize) -> u32 {
        if self.completed.contains(&quest.id) {
            return quest.objectives[objective].count;
        }
        let progress = self.active.iter().find(|progress| progress.id == quest.id);
        progress.and_then(|progress| progress.counts.get(objective)).copied().unwrap_or(0)
    }

    pub fn is_objective_complete(&self, quest: &Quest, objective: usize) -> bool {
        self.get_objective_count(quest, objective) >= quest.objectives[objective].count
    }

    /// The index of the first incomplete objective, or the number of objectives.
    pub fn get_current_step(&self, quest: &Quest) -> usize {
        (0..quest.objectives.len()).take_while(|&objective| self.is_objective_complete(quest, objective)).count()
    }

    /// The tracked quest, otherwise the first active quest, otherwise the first available quest.
    pub fn get_current_quest(&self, content: &Content) -> Option<Id<Quest>> {
        let active = self
            .active
            .get(self.tracked)
            .into_iter()
            .chain(&self.active)
            .find_map(|progress| content.quests.find_id(&progress.id));
        active.or_else(|| content.quests.ids().find(|&id| self.get_quest_state(content, id) == QuestState::Available))
    }

    pub fn is_condition_met(&self, content: &Content, hero: &Hero, condition: &StoryCondition) -> bool {
        let matches_quest = |id: Id<Quest>| {
            let quest = &content.quests[id];
            let step = self.get_current_step(quest);
            let is_counting = condition.from_step == Some(step) && step < quest.objectives.len();
            condition.matches_progress(self.get_quest_state(content, id), step)
                && (!is_counting || self.get_objective_count(quest, step) >= condition.from_count)
        };
        condition.quest.is_none_or(matches_quest)
            && condition.chose.as_ref().is_none_or(|choice| self.choices.contains(choice))
            && condition.not_chose.as_ref().is_none_or(|choice| !self.choices.contains(choice))
            && condition.class.is_none_or(|class| class == hero.class)
            && condition.not.as_ref().is_none_or(|other| !self.is_condition_met(content, hero, other))
    }

    /// The ending that the hero chose.
    pub fn get_ending(&self, content: &Content) -> Option<Id<Cutscene>> {
        content
            .cutscenes
            .ids()
            .find(|&id| self.choices.contains(&Cutscene::format_choice_key(content.cutscenes.get_name(id))))
    }

    pub fn start_quest(&mut self, content: &Content, id: Id<Quest>, events: &mut Vec<Event>) {
        if matches!(self.get_quest_state(content, id), QuestState::Available | QuestState::Locked) {
            let quest = &content.quests[id];
            self.tracked = self.active.len();
            self.active.push(QuestProgress { id: quest.id.clone(), counts: vec![0; quest.objectives.len()] });
            events.push(Event::QuestStarted(id));
        }
    }

    /// The objectives that can advance now. An `in_order` quest allows only its current step, plus kill and collect
    /// objectives, which cannot be repeated.
    fn iter_open_objectives<'a>(
        &'a self,
        content: &'a Content,
    ) -> impl Iterator<Item = (usize, Id<Quest>, usize)> + 'a {
        let quests = self
            .active
            .iter()
            .enumerate()
            .filter_map(|(active_index, progress)| Some((active_index, content.quests.find_id(&progress.id)?)));
        quests.flat_map(move |(active_index, id)| {
            let quest = &content.quests[id];
            let can_advance = move |index: usize| {
                let verb = quest.objectives[index].verb.as_str();
                !quest.in_order
                    || matches!(verb, Objective::KILL | Objective::COLLECT)
                    || index == self.get_current_step(quest)
            };
            (0..quest.objectives.len())
                .filter(move |&index| !self.is_objective_complete(quest, index) && can_advance(index))
                .map(move |index| (active_index, id, index))
        })
    }

    pub fn has_open_objective(&self, content: &Content, predicate: impl Fn(&Objective) -> bool) -> bool {
        self.iter_open_objectives(content).any(|(_, quest, index)| predicate(&content.quests[quest].objectives[index]))
    }

    /// The remaining count of the first open objective that matches `predicate`.
    pub fn get_remaining_count(&self, content: &Content, predicate: impl Fn(&Objective) -> bool) -> Option<u32> {
        let mut open = self.iter_open_objectives(content).map(|(_, quest, index)| (&content.quests[quest], index));
        let (quest, index) = open.find(|(quest, index)| predicate(&quest.objectives[*index]))?;
        Some(quest.objectives[index].count - self.get_objective_count(quest, index))
    }

    /// Increments every open objective that matches `predicate`.
    pub(super) fn advance_objectives(
        &mut self,
        content: &Content,
        predicate: impl Fn(&Objective) -> bool,
        events: &mut Vec<Event>,
    ) {
        let advanced: Vec<_> = self
            .iter_open_objectives(content)
            .filter(|&(_, quest, index)| predicate(&content.quests[quest].objectives[index]))
            .collect();
        for (active_index, quest, objective) in advanced {
            let counts = &mut self.active[active_index].counts;
            counts.resize(counts.len().max(objective + 1), 0);
            counts[objective] += 1;
            events.push(Event::ObjectiveAdvanced {
                quest,
                objective,
                done: self.is_objective_complete(&content.quests[quest], objective),
            });
        }
    }

    /// Moves one finished quest to `completed`. No other function does so during play, so each reward is granted
    /// exactly once.
    pub(super) fn take_finished_quest(&mut self, content: &Content) -> Option<Id<Quest>> {
        let (active_index, id) = self.active.iter().enumerate().find_map(|(active_index, progress)| {
            let id = content.quests.find_id(&progress.id)?;
            (self.get_current_step(&content.quests[id]) == content.quests[id].objectives.len())
                .then_some((active_index, id))
        })?;
        self.completed.push(self.active.remove(active_index).id);
        self.tracked -= usize::from(self.tracked >= active_index && self.tracked > 0);
        Some(id)
    }
}
