//! Event rooms: the costs and random results of choices.

use super::{RunEvent, RunPrompt, party};
use crate::content::{Content, EventChoice, StatusApplication, Ticks};
use crate::sim::combat::status;
use crate::sim::items::ground;
use crate::sim::{CommandError, Event, GameState, InteractableKind, Loot, PlayerId, Rng, RngStream, Scenery, World};

/// A resource that the party lacks for a choice, with the required amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnmetCost {
    Life(f32),
    Scrap(u64),
}

impl GameState {
    /// Scales an event's base `life` and `gold` to the current floor. Either may be negative.
    pub fn scale_event_amounts(&self, content: &Content, life: f32, gold: f32) -> (f32, i64) {
        let scale = content.catacombs.get_floor_scale(self.run.as_ref().map_or(1, |run| run.progress.floor));
        ((life * scale.healing).round(), (gold * scale.gold).round() as i64)
    }

    pub fn find_unmet_cost(&self, content: &Content, choice: &EventChoice) -> Option<UnmetCost> {
        let (life, scrap) = self.scale_event_amounts(content, choice.costs.life, choice.costs.gold);
        if self.players[PlayerId::HOST].hero.scrap < scrap.max(0) as u64 {
            Some(UnmetCost::Scrap(scrap as u64))
        } else {
            (life > 0.0 && self.world.actors[PlayerId::HOST].life <= life).then_some(UnmetCost::Life(life))
        }
    }

    pub(super) fn resolve_event_choice(&mut self, content: &Content, index: usize) -> Result<(), CommandError> {
        let (rules, run) = (&content.catacombs, self.run.as_ref().ok_or(CommandError::NotAllowed)?);
        let (Some(RunPrompt::Event { interactable, event }), floor) = (run.prompt, run.progress.floor) else {
            return Err(CommandError::NotAllowed);
        };
        let choice = rules.events[event].choices.get(index).ok_or(CommandError::NotAllowed)?;
        match self.find_unmet_cost(content, choice) {
            Some(UnmetCost::Scrap(_)) => return Err(CommandError::NoScrap),
            Some(UnmetCost::Life(_)) => return Err(CommandError::NotAllowed),
            None => {}
        }
        if let Some(run) = &mut self.run {
            run.prompt = None;
        }
        // Seeded by the floor and the interactable, so that one run seed gives every player the same roll.
        let mut roll = Rng::new(self.world.seed ^ ((interactable as u64 + 1) << 20), RngStream::Loot).next_f32();
        let rolled_index = choice.results.iter().position(|result| {
            roll -= result.chance;
            roll < 0.0
        });
        let result_index = rolled_index.unwrap_or(choice.results.len() - 1);
        let result = &choice.results[result_index];
        party::emit_run_event(&mut self.world, RunEvent::ChoiceResolved { event, choice: index, result: result_index });

        for (life, gold) in [
            (-choice.costs.life, -choice.costs.gold),
            (result.life.value_at_floor(floor), result.gold.value_at_floor(floor)),
        ] {
            let (life, scrap) = self.scale_event_amounts(content, life, gold);
            self.players[PlayerId::HOST].hero.scrap =
                self.players[PlayerId::HOST].hero.scrap.saturating_add_signed(scrap);
            change_party_life(&mut self.world, content, life);
        }
        if let Some(item) = result.item {
            self.collect_loot(content, PlayerId::HOST, Loot::Item(item));
            self.events.push(Event::PickedUp(PlayerId::HOST, Loot::Item(item)));
        }
        if result.gear {
            let position = self.world.actors[PlayerId::HOST].position;
            ground::drop_from_loot_table(&mut self.world, content, PlayerId::HOST, &rules.event_gear, 1.0, position);
        }
        if let Some(party) = &mut self.world.party {
            party.is_cursed |= result.curses;
        }
        reapply_curse(&mut self.world, content);
        disable_interactable(&mut self.world, content, interactable);
        Ok(())
    }
}

/// A negative `amount` leaves every member at least 1 life.
fn change_party_life(world: &mut World, content: &Content, amount: f32) {
    for index in party::get_living_members(world) {
        let life = world.actors[index].life;
        match amount > 0.0 {
            true => party::heal_member(world, content, index, amount),
            false => world.actors[index].life = (life + amount).max(life.min(1.0)),
        }
    }
}

/// Reapplies the curse, which lasts for the whole floor, to members that lack it, such as revived ones.
pub(super) fn reapply_curse(world: &mut World, content: &Content) {
    if world.party.as_ref().is_some_and(|party| party.is_cursed) {
        let application = StatusApplication { duration: Ticks::MAX, ..content.catacombs.curse };
        for index in party::get_living_members(world) {
            let is_permanent_curse = |active: &crate::sim::ActiveStatus| {
                active.status == application.status && active.end_tick == application.duration
            };
            if !world.actors[index].statuses.iter().any(is_permanent_curse) {
                status::apply_status_from(world, content, application, index, index);
            }
        }
    }
}

/// Replaces the interactable at `index` with non-interactive scenery.
fn disable_interactable(world: &mut World, content: &Content, index: usize) {
    let interactable = &mut world.interactables[index];
    interactable.is_present = false;
    if let InteractableKind::Prop(prop) = interactable.kind {
        let sprite = content.props[prop].sprite;
        world.scenery.push(Scenery {
            position: interactable.position,
            prop: None,
            sprite,
            is_present: true,
            when: None,
        });
    }
}
