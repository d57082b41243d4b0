//! Maps simulation events to sound effects by skill, damage and creature kind, so that new content needs no new sounds.

use super::Audio;
use crate::content::{Content, CreatureDef, DamageType, Delivery, Id, Rarity, Skill, SkillKind, Sound};
use crate::sim::{
    Command, CommandError, Event, Faction, GameState, Hit, InventoryCommand, Loot, PlayerId, RunEvent, RunOutcome,
    ScriptEvent, Step,
};
use glam::Vec2;

/// In tiles.
const AUDIBLE_RANGE: f32 = 17.0;
const STRIDE_LENGTH: f32 = 1.7;
/// At most this many events of each category (casts, hits, deaths, other) play a sound per tick.
const MAX_SOUNDS_PER_CATEGORY: u8 = 5;

/// The distance that the hero has walked since the last footstep sound.
#[derive(Default)]
pub struct FootstepTracker {
    distance: f32,
}

fn get_element_name(kind: DamageType) -> &'static str {
    match kind {
        DamageType::Physical => "physical",
        DamageType::Fire => "fire",
        DamageType::Cold => "cold",
        DamageType::Lightning => "lightning",
        DamageType::Poison => "poison",
    }
}

fn get_cast_sound_name(skill: &Skill) -> &'static str {
    match skill.delivery {
        _ if skill.for_allies => "cast.boon",
        Delivery::None => "cast.boon",
        Delivery::Touch => "cast.touch",
        Delivery::Cone { .. } | Delivery::Beam { .. } | Delivery::Burst { .. } if skill.kind == SkillKind::Melee => {
            "cast.swing"
        }
        Delivery::Cone { .. } => "cast.cone",
        Delivery::Beam { .. } => "cast.beam",
        Delivery::Burst { .. } | Delivery::Nova(_) => "cast.burst",
        Delivery::Projectile(_) => "cast.shot",
        Delivery::Chain { .. } => "cast.chain",
        Delivery::Channel(_) => "cast.channel",
        Delivery::Zone(_) => "cast.zone",
        Delivery::Dash { .. } | Delivery::Leap { .. } => "cast.dash",
        Delivery::Blink { .. } => "cast.blink",
        Delivery::Summon(_) | Delivery::Sacrifice { .. } => "cast.summon",
        Delivery::Throw(_) => "cast.throw",
    }
}

/// Returns the sound `VERB.ENEMY_ID` if it exists, and otherwise that of the family with the nearest gore color.
fn find_creature_sound(content: &Content, id: Id<CreatureDef>, verb: &str) -> Option<Id<Sound>> {
    let (sounds, gore) = (&content.sounds, content.creatures[id].gore);
    let color_distance =
        |other: [u8; 3]| (0..3).map(|channel| u32::from(gore[channel].abs_diff(other[channel])).pow(2)).sum::<u32>();
    sounds.find_id(&format!("{verb}.{}", content.creatures.get_name(id))).or_else(|| {
        let families = sounds.iter().filter_map(|(id, sound)| Some((color_distance(sound.gore?), id)));
        sounds.find_id(&format!("{verb}.{}", sounds.get_name(families.min()?.1).strip_prefix("die.")?))
    })
}

/// Returns a pitch multiplier that decreases with the creature's radius.
fn compute_creature_pitch(creature: &CreatureDef) -> f32 {
    (0.35 / creature.radius.max(0.05)).powf(0.6).clamp(0.5, 1.6)
}

/// Returns the sound name for a non-positional event.
fn get_event_sound_name(event: Event) -> Option<&'static str> {
    Some(match event {
        Event::DeathPrevented { .. } => "hero.spared",
        Event::HeroDied { .. } => "hero.fell",
        Event::LevelledUp { .. } => "hero.level",
        Event::PickedUp(_, Loot::Paste(_)) => "take.paste",
        Event::PickedUp(_, Loot::Scrap(_)) => "take.scrap",
        Event::PickedUp(_, _) | Event::GearPickedUp(_) => "take.item",
        Event::Traded => "menu.trade",
        Event::LevelEntered => "portal.enter",
        Event::BossPortalOpened => "portal.boss",
        Event::PhaseStarted { .. } => "boss.phase",
        Event::DialogueStarted => "menu.talk",
        Event::QuestStarted(_) => "quest.start",
        Event::ObjectiveAdvanced { done: false, .. } => "quest.step",
        Event::ObjectiveAdvanced { .. } | Event::WaveCleared { .. } => "quest.objective",
        Event::QuestCompleted(_) | Event::TierCleared(_) => "quest.done",
        Event::WaveStarted { .. }
        | Event::Script { event: ScriptEvent::WagonEscaped(_) | ScriptEvent::ObjectFailed(_), .. } => "alarm",
        Event::Script { event: ScriptEvent::TriggerStarted(_), .. } => "warning",
        Event::Script { event: ScriptEvent::TideHit { .. }, .. } => "heavy",
        Event::Script { event: ScriptEvent::ObjectLocked(_), .. } => "menu.refuse",
        Event::Script { event: ScriptEvent::ObjectStarted(_), .. } => "cast.zone",
        Event::Script { event: ScriptEvent::ObjectCompleted(_), .. } => "chest",
        Event::EndingChosen(_) | Event::Run(RunEvent::StairsOpened) => "portal.boss",
        Event::Run(RunEvent::Combo(_) | RunEvent::SecretOpened) => "quest.objective",
        Event::Run(RunEvent::SecretDetected(_) | RunEvent::ChoiceResolved { .. }) => "quest.step",
        Event::Run(RunEvent::MemberDowned(_)) => "warning",
        Event::Run(RunEvent::MemberRevived(_)) => "hero.spared",
        Event::Run(RunEvent::Ended(RunOutcome::Won)) => "quest.done",
        Event::CommandRejected(CommandError::NoMana) => "hero.no_mana",
        Event::CommandRejected(CommandError::NotReady | CommandError::NoTarget) => return None,
        Event::CommandRejected(_) => "menu.refuse",
        _ => return None,
    })
}

impl Audio {
    /// Plays sounds for player commands that emit no event.
    pub fn handle_step(&mut self, content: &Content, step: &Step, events: &[Event]) {
        let Step::Command(_, command) = step else { return };
        let name = match command {
            _ if events.iter().any(|event| matches!(event, Event::CommandRejected(_) | Event::Traded)) => return,
            Command::Drink(_) => "hero.drink",
            Command::TownPortal => "portal.open",
            Command::Gear(InventoryCommand::PickUp(_)) => return,
            Command::Gear(_) | Command::SetSlot { .. } => "menu.gear",
            Command::Enhance { .. } | Command::Learn(_) | Command::ResetSkills => "menu.learn",
            Command::BuyPasteNode(_) => "menu.paste",
            _ => return,
        };
        self.play_sound(content, name);
    }

    pub fn handle_events(&mut self, content: &Content, state: &GameState, player_id: PlayerId, events: &[Event]) {
        if self.connection.is_none() {
            return;
        }
        let (hero_position, find_sound) =
            (state.world.actors[player_id].position, |name: &str| content.sounds.find_id(name));
        let mut counts = [0; 4];
        let mut take_slot = |category: usize, position: Vec2| {
            let is_audible =
                counts[category] < MAX_SOUNDS_PER_CATEGORY && position.distance(hero_position) < AUDIBLE_RANGE;
            counts[category] += u8::from(is_audible);
            is_audible
        };
        for &event in events {
            match event {
                Event::Cast { skill, position, by_hero } if by_hero || take_slot(0, position) => {
                    self.play_cast_sound(content, skill, position - hero_position, if by_hero { 1.0 } else { 0.5 })
                }
                Event::Hit(hit) if hit.skill.is_some() && (hit.creature.is_none() || take_slot(1, hit.position)) => {
                    self.play_hit_sound(content, hit, hit.position - hero_position)
                }
                Event::Died { creature, .. } if content.creatures[creature].is_boss() => {
                    self.play_sound(content, "boss.fell")
                }
                Event::Died { creature, position, faction, elite, .. } if elite || take_slot(2, position) => {
                    let (gain, pitch) = (
                        if faction == Faction::Ally { 0.45 } else { 1.0 },
                        compute_creature_pitch(&content.creatures[creature]),
                    );
                    self.play_positional(
                        content,
                        find_creature_sound(content, creature, "die"),
                        position - hero_position,
                        gain,
                        pitch,
                    );
                    if elite {
                        self.play_positional(content, find_sound("elite.fell"), position - hero_position, 1.0, 1.0);
                    }
                }
                Event::Spawned { creature, position, .. } if take_slot(3, position) => self.play_positional(
                    content,
                    find_sound("appear"),
                    position - hero_position,
                    1.0,
                    compute_creature_pitch(&content.creatures[creature]),
                ),
                Event::AreaHit { skill, shape, .. } if take_slot(3, shape.origin()) => {
                    self.play_impact_sound(content, &content.skills[skill], shape.origin() - hero_position)
                }
                Event::ProjectileEnded { position, .. } if take_slot(3, position) => {
                    self.play_positional(content, find_sound("shot.end"), position - hero_position, 1.0, 1.0)
                }
                Event::Healed { position, .. } if take_slot(3, position) => {
                    self.play_positional(content, find_sound("heal"), position - hero_position, 1.0, 1.0)
                }
                Event::GearDropped { rarity, position } => {
                    let name = match rarity {
                        Rarity::Common | Rarity::Magic => "drop.gear",
                        Rarity::Rare => "drop.rare",
                        Rarity::Unique => "drop.unique",
                    };
                    self.play_positional(content, find_sound(name), position - hero_position, 1.0, 1.0)
                }
                Event::ContainerOpened { position, broken } => self.play_positional(
                    content,
                    find_sound(if broken { "smash" } else { "chest" }),
                    position - hero_position,
                    1.0,
                    1.0,
                ),
                _ => {
                    if let Some(name) = get_event_sound_name(event) {
                        self.play_sound(content, name);
                    }
                }
            }
        }
        self.play_state_sounds(content, state, player_id);
    }

    /// Plays sounds derived from state instead of events: footsteps, the low-life heartbeat and telegraph warnings.
    fn play_state_sounds(&mut self, content: &Content, state: &GameState, player_id: PlayerId) {
        let (world, hero) = (&state.world, &state.world.actors[player_id]);
        self.footsteps.distance += hero.position.distance(hero.previous_position).min(0.3);
        if self.footsteps.distance > STRIDE_LENGTH {
            self.footsteps.distance = 0.0;
            self.play_sound(content, "hero.step");
        }
        if hero.is_alive() && hero.life < hero.max_life * 0.3 {
            self.play_sound(content, "hero.heart");
        }
        let winding_up = world.iter_enemies().find(|enemy| {
            let starts_telegraph = enemy
                .action
                .is_some_and(|action| action.start_tick == world.now && content.skills[action.skill].telegraph);
            starts_telegraph && enemy.position.distance(hero.position) < AUDIBLE_RANGE
        });
        if let Some(enemy) = winding_up {
            self.play_positional(content, content.sounds.find_id("warning"), enemy.position - hero.position, 1.0, 1.0);
        }
    }

    fn play_cast_sound(&mut self, content: &Content, id: Id<Skill>, offset: Vec2, gain: f32) {
        let (skill, sounds) = (&content.skills[id], &content.sounds);
        if let Some(skill_sound) = sounds.find_id(&format!("skill.{}", content.skills.get_name(id))) {
            return self.play_positional(content, Some(skill_sound), offset, gain, 1.0);
        }
        // A pitch offset hashed from the ID distinguishes skills that share a sound.
        let name_hash = content.skills.get_name(id).bytes().map(u32::from).sum::<u32>() % 7;
        let pitch = ((name_hash as f32 - 3.0) / 12.0).exp2();
        self.play_positional(content, sounds.find_id(get_cast_sound_name(skill)), offset, gain, pitch);
        if !matches!(skill.delivery, Delivery::Zone(_) | Delivery::Leap { .. }) {
            self.play_skill_layers(content, skill, offset, gain, pitch);
        }
    }

    /// Layers the skill's element and heavy-impact sounds over its base sound.
    fn play_skill_layers(&mut self, content: &Content, skill: &Skill, offset: Vec2, gain: f32, pitch: f32) {
        let element_sound = skill
            .damage
            .as_ref()
            .and_then(|damage| content.sounds.find_id(&format!("element.{}", get_element_name(damage.kind))));
        self.play_positional(content, element_sound, offset, gain, pitch);
        if skill.visuals.heavy {
            self.play_positional(content, content.sounds.find_id("heavy"), offset, gain, pitch);
        }
    }

    fn play_impact_sound(&mut self, content: &Content, skill: &Skill, offset: Vec2) {
        match skill.delivery {
            Delivery::Zone(zone) if zone.duration.0 > 0 => self.play_skill_layers(content, skill, offset, 0.3, 1.0),
            Delivery::Zone(_) | Delivery::Leap { .. } => {
                self.play_positional(content, content.sounds.find_id("land"), offset, 1.0, 1.0);
                self.play_skill_layers(content, skill, offset, 0.8, 1.0);
            }
            _ => {}
        }
    }

    fn play_hit_sound(&mut self, content: &Content, hit: Hit, offset: Vec2) {
        let sounds = &content.sounds;
        match hit.creature {
            _ if hit.blocked => self.play_positional(content, sounds.find_id("hit.blocked"), offset, 1.0, 1.0),
            None => self.play_sound(content, "hero.hurt"),
            Some(creature) => {
                let gain = if hit.faction == Faction::Ally { 0.35 } else { 1.0 };
                self.play_positional(
                    content,
                    sounds.find_id(&format!("hit.{}", get_element_name(hit.kind))),
                    offset,
                    gain,
                    1.0,
                );
                self.play_positional(
                    content,
                    find_creature_sound(content, creature, "hurt"),
                    offset,
                    gain,
                    compute_creature_pitch(&content.creatures[creature]),
                );
                if hit.critical {
                    self.play_positional(content, sounds.find_id("hit.critical"), offset, gain, 1.0);
                }
            }
        }
    }
}
