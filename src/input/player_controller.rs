//! Player controller: converts held controls and the pointer into each tick's `PlayerInput`, with input buffering.

use super::{InputContext, aim};
use crate::content::{Content, Delivery};
use crate::render::{CHEST_OFFSET, TILE_SIZE, Target, WorldRenderer};
use crate::session::InputSource;
use crate::sim::{Actor, ActorId, GameState, HOTBAR_SLOTS, PlayerId, PlayerInput, Step, World};
use crate::storage::Settings;
use crate::ui::{Action, InputMap, gamepad};
use glam::Vec2;

/// A key press during an attack is buffered until it ends, for at most this many ticks. The slowest basic attack takes
/// 42.
const INPUT_BUFFER_TICKS: u8 = 75;
/// A toggled channel that has not run for this many ticks is switched off.
const CHANNEL_TIMEOUT_TICKS: u8 = 18;

/// The intent of a press of slot 0's button. It persists until the button is released.
#[derive(Clone, Copy, Default, PartialEq)]
enum ClickIntent {
    #[default]
    None,
    Walk,
    /// Approach and attack the target, then retarget to the next enemy under the pointer.
    Attack(Option<ActorId>),
}

#[derive(Default)]
pub struct PlayerController {
    click: ClickIntent,
    /// The click has not been executed yet, even if its button is already released.
    click_pending: bool,
    buffered_ticks: [u8; HOTBAR_SLOTS],
    blink_pending: bool,
    /// The slot of a channelled skill that was toggled on, and the ticks left until it times out.
    toggled_channel: Option<(usize, u8)>,
}

impl PlayerController {
    pub fn press_slot(&mut self, context: &InputContext, slot: usize) {
        let skill =
            context.state.world.hero_states[context.player_id].hotbar[slot].map(|skill| &context.content.skills[skill]);
        let toggles = context.settings.toggle_channels
            && skill.is_some_and(|skill| matches!(skill.delivery, Delivery::Channel(_)));
        if toggles {
            self.toggled_channel =
                self.toggled_channel.is_none_or(|(old, _)| old != slot).then_some((slot, INPUT_BUFFER_TICKS));
        } else {
            self.buffered_ticks[slot] = INPUT_BUFFER_TICKS;
        }
    }

    pub fn queue_blink(&mut self) {
        self.blink_pending = true;
    }

    /// Handles a press of slot 0's button on the world. Returns the index of the clicked interactable, if any.
    pub fn handle_click(&mut self, context: &InputContext) -> Option<usize> {
        if context.controls.is_using_gamepad {
            return None;
        }
        let attacks_in_place =
            context.controls.is_held(Action::StandStill) || get_move_direction(context) != Vec2::ZERO;
        let target = context.renderer.pick_target(&context.state.world, get_pointer_position(context));
        self.click = match target {
            Some(Target::Enemy(enemy)) => ClickIntent::Attack(Some(enemy)),
            Some(Target::Interactable(_)) if !attacks_in_place => ClickIntent::None,
            _ if attacks_in_place => ClickIntent::Attack(None),
            _ => ClickIntent::Walk,
        };
        self.click_pending = true;
        if let (ClickIntent::None, Some(Target::Interactable(index))) = (self.click, target) {
            Some(index)
        } else {
            None
        }
    }

    fn build_input(&mut self, context: &InputContext) -> PlayerInput {
        let (world, controls) = (&context.state.world, &context.controls);
        let hero = &world.actors[context.player_id];
        let hovered_enemy = context.renderer.hovered_target.and_then(|target| get_visible_enemy(world, target));
        // Attacks are drawn at chest height, so the aim is offset downwards for them to pass through the pointer.
        let aim = hovered_enemy.map_or(
            if controls.is_using_gamepad {
                aim::compute_aim_position(context)
            } else {
                get_pointer_position(context) - CHEST_OFFSET / TILE_SIZE as f32
            },
            |enemy| enemy.position,
        );
        let mut input = PlayerInput {
            move_direction: get_move_direction(context),
            aim,
            blink: std::mem::take(&mut self.blink_pending),
            ..PlayerInput::default()
        };
        input.blink |= controls.is_held(Action::Blink);
        let can_act = hero.action.is_none_or(|action| action.end_tick.0 <= world.now.0 + 1);
        for (slot, buffered_ticks) in
            self.buffered_ticks.iter_mut().enumerate().skip(usize::from(!controls.is_using_gamepad))
        {
            input.slots |= u8::from(*buffered_ticks > 0 || controls.is_held(Action::Slot(slot))) << slot;
            *buffered_ticks = if can_act { 0 } else { buffered_ticks.saturating_sub(1) };
        }
        // The toggle times out when the channel stops, such as for lack of mana.
        let remaining = |remaining: u8| {
            if world.hero_states[context.player_id].channel.is_some() {
                Some(CHANNEL_TIMEOUT_TICKS)
            } else {
                remaining.checked_sub(1)
            }
        };
        self.toggled_channel = self.toggled_channel.and_then(|(slot, ticks)| Some((slot, remaining(ticks)?)));
        input.slots |= self.toggled_channel.map_or(0, |(slot, _)| 1 << slot);
        if controls.is_using_gamepad {
            return PlayerInput { aim: if input.blink { aim::compute_blink_target(context) } else { aim }, ..input };
        }
        self.buffered_ticks[0] = 0;
        let is_held = controls.is_held(Action::Slot(0));
        if !is_held && (!self.click_pending || input.blink) {
            self.click = ClickIntent::None;
        }
        let attacks_in_place = controls.is_held(Action::StandStill) || input.move_direction != Vec2::ZERO;
        let attack_target = match self.click {
            ClickIntent::None => return input,
            ClickIntent::Walk if !attacks_in_place => {
                self.click_pending = false;
                return PlayerInput { move_target: Some(get_pointer_position(context)), ..input };
            }
            ClickIntent::Walk => None,
            ClickIntent::Attack(attack_target) => {
                attack_target.and_then(|attack_target| get_visible_enemy(world, Target::Enemy(attack_target)))
            }
        };
        let attack_target = match hovered_enemy {
            _ if attacks_in_place => None,
            Some(_) if is_held => hovered_enemy,
            _ => attack_target,
        };
        self.click = ClickIntent::Attack(attack_target.map(|attack_target| attack_target.actor_id));
        let range = world.hero_states[context.player_id].hotbar[0]
            .map_or(1.0, |skill| context.content.skills[skill].range.max(1.0));
        match attack_target {
            Some(attack_target)
                if hero.range_to(attack_target) > range * 0.9
                    || !world.map.has_line_of_sight(hero.position, attack_target.position) =>
            {
                input.move_target = Some(attack_target.position)
            }
            _ => {
                input.aim = match attack_target {
                    Some(attack_target) if !input.blink && input.slots == 0 => attack_target.position,
                    _ => aim,
                };
                input.slots |= 1;
                self.click_pending &= !can_act;
            }
        }
        input
    }
}

/// The keyboard, mouse and gamepad as a session's input source.
pub struct DeviceInput<'a> {
    pub player_id: PlayerId,
    pub controller: &'a mut PlayerController,
    pub controls: &'a InputMap,
    pub renderer: &'a WorldRenderer,
    pub settings: &'a Settings,
}

impl InputSource for DeviceInput<'_> {
    fn next_step(&mut self, content: &Content, state: &GameState) -> Option<Step> {
        let Self { player_id, controls, renderer, settings, .. } = *self;
        let mut input =
            self.controller.build_input(&InputContext { content, state, player_id, controls, renderer, settings });
        // An aim that nothing uses is zeroed, so that camera movement does not inflate a recording.
        if state.world.actors[player_id].action.is_none() && input.slots == 0 && !input.blink {
            input.aim = Vec2::ZERO;
        }
        Some(Step::from_input(player_id, input))
    }
}

fn get_visible_enemy(world: &World, target: Target) -> Option<&Actor> {
    let Target::Enemy(actor_id) = target else { return None };
    world.actors.find(actor_id).filter(|actor| world.is_actor_visible(actor))
}

/// The target under the pointer, or the aim assist target of a gamepad.
pub fn find_target(context: &InputContext) -> Option<Target> {
    match context.controls.is_using_gamepad {
        true => aim::find_assist_target(context).map(|enemy| Target::Enemy(enemy.actor_id)),
        false => context.renderer.pick_target(&context.state.world, get_pointer_position(context)),
    }
}

/// The pointer's position in tiles.
fn get_pointer_position(context: &InputContext) -> Vec2 {
    context.renderer.camera.to_tiles(context.controls.pointer)
}

fn get_move_direction(context: &InputContext) -> Vec2 {
    let directions =
        [(Action::Up, Vec2::NEG_Y), (Action::Down, Vec2::Y), (Action::Left, Vec2::NEG_X), (Action::Right, Vec2::X)];
    let keys: Vec2 = directions
        .into_iter()
        .filter(|(action, _)| context.controls.is_held(*action))
        .map(|(_, direction)| direction)
        .sum();
    keys + context.controls.sticks[gamepad::LEFT_STICK]
}
