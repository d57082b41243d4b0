//! Constructs the `StoryState` at a given point of the campaign, for screenshots and tests.

use super::{QuestProgress, StoryState};
use crate::content::{Content, Id, Quest};

impl StoryState {
    /// The state in which the prerequisites of quest `id` are completed and it is available.
    pub fn before_quest(content: &Content, id: Id<Quest>) -> Self {
        let quests: Vec<_> = content.quests.values().take(id.index() + 1).collect();
        let prerequisites = quests.windows(2).rev().take_while(|pair| pair[1].is_unlocked == Some(false));
        let mut completed: Vec<_> = prerequisites.map(|pair| pair[0].id.clone()).collect();
        completed.reverse();
        Self { completed, ..Self::default() }
    }

    /// The state in which the first `step` objectives of quest `id` are complete. If that is all of them, the quest is
    /// completed.
    pub fn at_step(content: &Content, id: Id<Quest>, step: usize) -> Self {
        let (mut story, quest) = (Self::before_quest(content, id), &content.quests[id]);
        if step >= quest.objectives.len() {
            story.completed.push(quest.id.clone());
        } else {
            let counts =
                quest.objectives.iter().enumerate().map(|(index, objective)| objective.count * u32::from(index < step));
            story.active.push(QuestProgress { id: quest.id.clone(), counts: counts.collect() });
        }
        story
    }
}
