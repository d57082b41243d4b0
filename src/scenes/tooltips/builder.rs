//! `TooltipBuilder`: generates text for skill deliveries, effects, statuses and triggered effects.

use super::{format_range, format_stat_value, get_stat_name, get_variant_key};
use crate::content::{
    Condition, ConsumedResource, Delivery, Effect, Id, Power, Skill, Stat, StatModifier, Status, StatusApplication,
    Throw, Ticks, Trigger, TriggeredEffect, ZoneLayout,
};
use crate::scenes::Game;
use crate::sim::StatBlock;
use crate::ui::{format_decimal, format_percent};
use std::{cell::RefCell, fmt::Display};

/// Nested skills and statuses are described to this depth. Deeper ones are only named.
const MAX_DEPTH: u8 = 2;
/// Details longer than this many characters become a footnote instead of a parenthetical.
const MAX_INLINE_DETAIL_CHARS: usize = 44;

/// Builds clauses, which start in lower case and have no final period.
#[derive(Clone, Copy)]
pub struct TooltipBuilder<'a> {
    game: &'a Game,
    stats: &'a StatBlock,
    depth: u8,
    /// The effect multiplier of the skill or triggered effect being described.
    strength: f32,
    /// Whether the statuses being described apply to allies.
    is_for_allies: bool,
    /// Extra lines that explain the skills and statuses named in the clauses.
    footnotes: &'a RefCell<Vec<String>>,
}

impl<'a> TooltipBuilder<'a> {
    /// Returns the clauses from `build_clauses`, followed by their footnotes.
    pub fn build(
        game: &Game,
        stats: &StatBlock,
        build_clauses: impl FnOnce(TooltipBuilder) -> Vec<String>,
    ) -> Vec<String> {
        let footnotes = RefCell::default();
        let mut clauses = build_clauses(TooltipBuilder {
            game,
            stats,
            depth: 0,
            strength: 1.0,
            is_for_allies: false,
            footnotes: &footnotes,
        });
        clauses.append(&mut footnotes.borrow_mut());
        clauses
    }

    /// Substitutes `values` for `{a}`, `{b}`, `{c}` and `{d}` in order. A distance of 1 tile uses the singular unit.
    fn format_values(&self, key: &str, values: &[&dyn Display]) -> String {
        let arguments: Vec<_> = ["a", "b", "c", "d"].into_iter().zip(values.iter().copied()).collect();
        let [plural, singular] = ["tell.tiles", "tell.tile"].map(|unit| format!(" 1 {}", self.game.get_text(unit)));
        self.game.format_text(key, &arguments).replace(&plural, &singular)
    }

    pub fn format_value(&self, key: &str, value: &dyn Display) -> String {
        self.format_values(key, &[value])
    }

    /// Adds `details` to `clause`, inline or as a footnote, unless `MAX_DEPTH` is reached. Parentheses are never
    /// nested.
    fn add_details(&self, name: &str, clause: String, details: impl FnOnce(Self) -> Vec<String>) -> String {
        let (inner, footnote_index) =
            (Self { depth: self.depth + 1, is_for_allies: false, ..*self }, self.footnotes.borrow().len());
        let details = if self.depth < MAX_DEPTH { details(inner).join("; ") } else { String::new() };
        if details.is_empty() {
            return clause;
        } else if details.chars().count() <= MAX_INLINE_DETAIL_CHARS && !details.contains('(') {
            return format!("{clause} ({details})");
        }
        let (footnote, mut footnotes) =
            (self.format_values("tell.note", &[&name, &details]), self.footnotes.borrow_mut());
        if !footnotes.contains(&footnote) {
            footnotes.insert(footnote_index, footnote);
        }
        clause
    }

    pub fn describe_damage(&self, id: Id<Skill>) -> Option<String> {
        let skill = &self.game.content.skills[id];
        let (min, max) = self.stats.compute_damage_range(&self.game.content, id)?;
        let (key, multiplier) = match skill.delivery {
            Delivery::Summon(_) => ("tell.minion_damage", 1.0),
            _ => ("tell.damage", self.strength),
        };
        let (amount, kind) = (
            format_range((min * multiplier, max * multiplier)),
            get_variant_key("damage", skill.damage.as_ref()?.kind),
        );
        Some(self.format_values(key, &[&amount, &self.game.get_text(&kind)]))
    }

    /// Describes a skill's delivery and its effects other than damage.
    pub fn describe_mechanics(&self, id: Id<Skill>) -> Vec<String> {
        let strength = self.stats.compute_total(&self.game.content, Stat::Potency, Some(id)).apply_to(self.strength);
        let mut clauses = Self { strength, ..*self }.describe_delivery(id);
        clauses.extend(self.game.content.skills[id].consumes.map(|spend| match spend {
            ConsumedResource::Footing(bonus) => self.format_value("tell.spends_footing", &format_percent(bonus)),
            ConsumedResource::Stacks { status, more: bonus } => self.format_values(
                "tell.spends_stacks",
                &[&self.game.content.statuses[status].name, &format_percent(bonus)],
            ),
        }));
        clauses
    }

    fn describe_throw(&self, id: Id<Skill>, throw: &Throw) -> Vec<String> {
        let count = self
            .stats
            .compute_total(&self.game.content, Stat::Projectiles, Some(id))
            .apply_to(f32::from(throw.extra) + 1.0);
        let (key, seconds) =
            (if count >= 2.0 { "tell.throws" } else { "tell.throw" }, format_decimal(throw.interval.as_seconds()));
        let clauses = [
            Some(self.format_values(key, &[&format_decimal(throw.distance), &count.floor()])),
            (throw.hover_duration > Ticks::ZERO)
                .then(|| self.format_value("tell.hovers", &format_decimal(throw.hover_duration.as_seconds()))),
            throw.returns.then(|| self.game.get_text("tell.returns").to_owned()),
            (throw.interval > Ticks::ZERO).then(|| self.format_value("tell.hits_again", &seconds)),
        ];
        let casts = [("tell.pulses", throw.pulse_skill), ("tell.leaves", throw.end_skill)];
        let casts = casts.into_iter().filter_map(|(key, skill)| Some(self.describe_nested_skill(key, skill?)));
        std::iter::once(clauses.into_iter().flatten().collect::<Vec<_>>().join(", ")).chain(casts).collect()
    }

    fn describe_delivery(&self, id: Id<Skill>) -> Vec<String> {
        let (content, skill) = (&self.game.content, &self.game.content.skills[id]);
        let total = |stat, base: f32| self.stats.compute_total(content, stat, Some(id)).apply_to(base);
        let format_radius = |base| format_decimal((total(Stat::Radius, base) * 10.0).round() / 10.0);
        let mut clauses = Vec::new();
        match &skill.delivery {
            Delivery::None => {}
            Delivery::Touch => clauses.push(self.format_value("tell.touch", &format_decimal(skill.range))),
            &Delivery::Cone { radius, degrees } => {
                clauses.push(self.format_values("tell.cone", &[&format_decimal(degrees), &format_radius(radius)]))
            }
            &Delivery::Beam { length, .. } => clauses.push(self.format_value("tell.beam", &format_decimal(length))),
            &Delivery::Burst { radius } => clauses.push(self.format_value("tell.burst", &format_radius(radius))),
            Delivery::Projectile(volley) => clauses.push(
                self.format_value(&get_variant_key("tell.shot", volley.pattern), &format_decimal(volley.distance)),
            ),
            &Delivery::Chain { bolts, depth, jump_range } => {
                let (bolts, jump_distance) = (
                    total(Stat::Projectiles, bolts.into()).floor(),
                    format_decimal(total(Stat::ChainRange, jump_range)),
                );
                let key = match (bolts > 1.0, depth > 1) {
                    (true, true) => "tell.chain",
                    (false, true) => "tell.chain_single",
                    (true, false) => "tell.bolts",
                    (false, false) => "tell.bolt",
                };
                clauses.push(self.format_values(key, &[&bolts, &jump_distance, &depth]));
            }
            Delivery::Nova(nova) => {
                clauses.push(self.format_value("tell.nova", &format_radius(nova.radius)));
                if nova.core > 0.0 {
                    let core = self.format_values(
                        "tell.nova_core",
                        &[&format_radius(nova.radius * nova.core), &format_decimal(nova.core_damage)],
                    );
                    clauses.push(
                        [Some(core), self.describe_effects(&nova.core_effects)]
                            .into_iter()
                            .flatten()
                            .collect::<Vec<_>>()
                            .join("; "),
                    );
                    let outer = self.format_value("tell.nova_rest", &format_decimal(nova.outer_damage));
                    clauses.push(
                        [Some(outer), self.describe_effects(&skill.effects)]
                            .into_iter()
                            .flatten()
                            .collect::<Vec<_>>()
                            .join("; "),
                    );
                    clauses.extend(self.describe_effects(&skill.on_use));
                    return clauses;
                }
            }
            Delivery::Channel(channel) => {
                let interval = format_decimal(self.stats.compute_channel_interval(channel).as_seconds());
                clauses.push(self.format_values(
                    "tell.channel",
                    &[&format_radius(channel.radius), &interval, &format_percent(channel.drain)],
                ));
            }
            Delivery::Zone(zone) => {
                clauses.push(match zone.duration {
                    Ticks::ZERO if zone.extra == 0 => self.format_value("tell.strike", &format_radius(zone.radius)),
                    Ticks::ZERO => {
                        self.format_values("tell.strikes", &[&(u32::from(zone.extra) + 1), &format_radius(zone.radius)])
                    }
                    duration => self.format_values(
                        "tell.zone",
                        &[
                            &format_radius(zone.radius),
                            &format_decimal(duration.as_seconds()),
                            &format_decimal(zone.interval.as_seconds()),
                        ],
                    ),
                });
                clauses.extend(match zone.layout {
                    ZoneLayout::Scattered if zone.extra > 0 && zone.duration > Ticks::ZERO => {
                        Some(self.format_value("tell.patches", &(u32::from(zone.extra) + 1)))
                    }
                    ZoneLayout::Scattered => None,
                    ZoneLayout::OnEnemies if zone.scatter <= 0.0 => None,
                    ZoneLayout::Row => Some(self.format_value("tell.row", &format_decimal(skill.range))),
                    ZoneLayout::OnEnemies => Some(self.format_value("tell.on_foes", &format_decimal(zone.scatter))),
                });
                if zone.homing_speed > 0.0 {
                    clauses.push(self.game.get_text("tell.hunts").to_owned());
                }
                if zone.block_chance > 0.0 {
                    clauses.push(self.format_value("tell.blocks", &format_percent(zone.block_chance)));
                }
                clauses.extend(zone.limit.map(|limit| self.format_value("tell.limit", &limit)));
            }
            &Delivery::Dash { distance, .. } => clauses.push(self.format_value("tell.dash", &format_decimal(distance))),
            &Delivery::Blink { distance } => clauses.push(self.format_value("tell.blink", &format_decimal(distance))),
            Delivery::Throw(throw) => clauses.extend(self.describe_throw(id, throw)),
            &Delivery::Leap { radius, .. } => {
                clauses.push(self.format_values("tell.leap", &[&format_decimal(skill.range), &format_radius(radius)]))
            }
            &Delivery::Sacrifice { minions, count } => {
                clauses.push(self.format_values("tell.sacrifice", &[&count, &content.skills[minions].name]))
            }
            Delivery::Summon(summon) => {
                let count = format_range((summon.min.into(), summon.max.max(summon.min).into()));
                if let Some(creature) = summon.creatures.first().map(|&id| &content.creatures[id]) {
                    let key = if summon.limit == 1 { "tell.summon_one" } else { "tell.summon" };
                    clauses.push(self.format_values(key, &[&count, &creature.name, &summon.limit]));
                    clauses.extend(
                        summon
                            .lifetime
                            .map(|lifetime| self.format_value("tell.lasts", &format_decimal(lifetime.as_seconds()))),
                    );
                    let minion_builder = Self { strength: 1.0, ..*self };
                    clauses.extend(
                        minion_builder
                            .describe_effects(&creature.on_hit)
                            .map(|effects| self.format_value("tell.minion_hits", &effects)),
                    );
                    clauses.extend(minion_builder.describe_power(&creature.power, 1.0));
                }
            }
        }
        let affects_owner = skill.effects.iter().any(|effect| effect.targets_owner());
        let effects = Self { is_for_allies: skill.for_allies, ..*self }.describe_effects(&skill.effects);
        clauses.extend(effects.map(|effects| match () {
            _ if skill.for_allies => self.format_value("tell.to_allies", &effects),
            _ if affects_owner => self.format_value("tell.each_foe", &effects),
            _ => effects,
        }));
        clauses.extend(self.describe_effects(&skill.on_use));
        clauses
    }

    pub fn describe_effects(&self, effects: &[Effect]) -> Option<String> {
        (!effects.is_empty())
            .then(|| effects.iter().map(|&effect| self.describe_effect(effect)).collect::<Vec<_>>().join(", "))
    }

    fn describe_effect(&self, effect: Effect) -> String {
        let content = &self.game.content;
        let format_scaled_percent = |fraction: f32| format_percent(fraction * self.strength);
        match effect {
            Effect::Inflict(application) if self.is_for_allies => {
                self.describe_status_application("tell.grant", application)
            }
            Effect::Inflict(application) => self.describe_status_application("tell.inflict", application),
            Effect::Gain(application) => self.describe_status_application("tell.gain", application),
            Effect::Knockback(distance) => self.format_value("tell.knockback", &format_decimal(distance)),
            Effect::Pull(distance) => self.format_value("tell.pull", &format_decimal(distance)),
            Effect::Heal(fraction) => self.format_value("tell.heal", &format_scaled_percent(fraction)),
            Effect::Recover(fraction) => self.format_value("tell.recover", &format_scaled_percent(fraction)),
            Effect::RecoverMana(fraction) => self.format_value("tell.recover_mana", &format_scaled_percent(fraction)),
            Effect::Cast(id) => self.describe_nested_skill("tell.cast", id),
            Effect::CastAtTarget(id) => self.describe_nested_skill("tell.unleash", id),
            Effect::ResetCooldown(id) => self.format_value("tell.refresh", &content.skills[id].name),
            Effect::RecoverShield(fraction) => {
                self.format_value("tell.recover_shield", &format_scaled_percent(fraction))
            }
            Effect::GainFooting(fraction) => self.format_value("tell.brace", &format_scaled_percent(fraction)),
            Effect::Execute(fraction) => self.format_value("tell.execute", &crate::ui::format_percent(fraction)),
            Effect::Spread { radius, targets, .. } => {
                self.format_values("tell.spread", &[&targets, &format_decimal(radius)])
            }
            Effect::Transform(id) => {
                let creature = &content.creatures[id];
                let clause = self.format_value("tell.transform", &creature.name);
                self.add_details(&creature.name, clause, |builder| builder.describe_power(&creature.power, 1.0))
            }
            Effect::ReduceCooldowns(time) => self.format_value("tell.hurry", &format_decimal(time.as_seconds())),
            Effect::KillOwner => self.game.get_text("tell.perish").to_owned(),
        }
    }

    fn describe_nested_skill(&self, key: &str, id: Id<Skill>) -> String {
        let name = &self.game.content.skills[id].name;
        self.add_details(name, self.format_value(key, name), |builder| {
            builder.describe_damage(id).into_iter().chain(builder.describe_mechanics(id)).collect()
        })
    }

    fn describe_status_application(&self, key: &str, application: StatusApplication) -> String {
        let status = &self.game.content.statuses[application.status];
        let application =
            StatusApplication { strength: status.scale_strength(application.strength, self.strength), ..application };
        let clause = self.format_values(key, &[&status.name, &format_decimal(application.duration.as_seconds())]);
        let description = self.add_details(&status.name, clause, |builder| {
            let over_time = status.damage.map(|damage| {
                let tick_damage = match damage.max_life_fraction {
                    Some(fraction) => self.format_value("tell.of_life", &format_percent(fraction)),
                    None if application.hit_damage_fraction > 0.0 => {
                        self.format_value("tell.of_hit", &format_percent(application.hit_damage_fraction))
                    }
                    None => self.format_value("tell.flat_damage", &format_decimal(application.strength)),
                };
                self.format_values(
                    if damage.growth > 0.0 { "tell.over_time_growing" } else { "tell.over_time" },
                    &[&tick_damage, &format_decimal(damage.interval.as_seconds())],
                )
            });
            over_time.into_iter().chain(builder.describe_status(status, application.strength)).collect()
        });
        if application.chance < 1.0 {
            self.format_values("tell.chance", &[&format_percent(application.chance), &description])
        } else {
            description
        }
    }

    pub fn describe_status(&self, status: &Status, strength: f32) -> Vec<String> {
        let mut clauses = self.describe_power(&status.power, strength);
        if status.max_stacks > 1 {
            clauses.push(self.format_value("tell.stacks", &status.max_stacks));
        }
        clauses.extend(status.empowers.map(|[from, to]| {
            self.format_values(
                "tell.empowers",
                &[&self.game.content.skills[from].name, &self.describe_nested_skill("tell.name", to)],
            )
        }));
        clauses
    }

    pub fn describe_power(&self, power: &Power, multiplier: f32) -> Vec<String> {
        let stat_clauses = power.stats.iter().flat_map(|change| self.describe_stat_change(change, multiplier));
        let flags = power.flags.iter().map(|flag| self.game.get_text(&get_variant_key("flag", flag)).to_owned());
        stat_clauses
            .chain(flags)
            .chain(power.triggered_effects.iter().map(|triggered| {
                Self { strength: multiplier * triggered.strength, ..*self }.describe_triggered_effect(triggered)
            }))
            .collect()
    }

    fn describe_stat_change(&self, change: &StatModifier, multiplier: f32) -> Vec<String> {
        let kinds = [
            (change.flat, ["tell.plus", "tell.minus"]),
            (change.increased, ["tell.increased", "tell.reduced"]),
            (change.more, ["tell.more", "tell.less"]),
        ];
        let clause = |(kind, (value, [increase_key, decrease_key])): (usize, (f32, [&str; 2]))| {
            let magnitude = if kind == 0 {
                format_stat_value(change.stat, (value * multiplier).abs())
            } else {
                format_percent((value * multiplier).abs())
            };
            // Some stats need a different name for a percentage change: "seconds of cooldown" fits only a flat one.
            let percent_key = Some(get_variant_key("share", change.stat))
                .filter(|key| kind > 0 && self.game.content.text.contains_key(key));
            let name = percent_key
                .map_or_else(|| get_stat_name(self.game, change.stat), |key| self.game.get_text(&key).to_owned());
            let clause =
                self.format_values(if value > 0.0 { increase_key } else { decrease_key }, &[&magnitude, &name]);
            let clause = change.skill.map_or(clause.clone(), |skill| {
                self.format_values("tell.for_skill", &[&self.game.content.skills[skill].name, &clause])
            });
            self.add_condition(clause, change.when)
        };
        kinds.into_iter().enumerate().filter(|(_, (value, _))| *value != 0.0).map(clause).collect()
    }

    fn add_condition(&self, clause: String, condition: Option<Condition>) -> String {
        match condition {
            None => clause,
            Some(Condition::LifeBelow(fraction)) => {
                self.format_values("tell.life_below", &[&clause, &format_percent(fraction)])
            }
            Some(Condition::ManaBelow(fraction)) => {
                self.format_values("tell.mana_below", &[&clause, &format_percent(fraction)])
            }
            Some(Condition::Moving(is_moving)) => {
                self.format_value(if is_moving { "tell.moving" } else { "tell.still" }, &clause)
            }
            Some(Condition::EnemyWithin(jump_distance)) => {
                self.format_values("tell.foe_within", &[&clause, &format_decimal(jump_distance)])
            }
            Some(Condition::Planted) => self.format_values(
                "tell.planted",
                &[&clause, &format_percent(self.game.content.rules.footing.planted_threshold)],
            ),
            Some(Condition::Channelling) => self.format_value("tell.channelling", &clause),
            Some(Condition::TargetHas(status)) => {
                self.format_values("tell.target_has", &[&clause, &self.game.content.statuses[status].name])
            }
            Some(Condition::TargetLifeBelow(fraction)) => {
                self.format_values("tell.target_below", &[&clause, &format_percent(fraction)])
            }
            Some(Condition::TargetLifeAbove(fraction)) => {
                self.format_values("tell.target_above", &[&clause, &format_percent(fraction)])
            }
        }
    }

    fn describe_triggered_effect(&self, triggered: &TriggeredEffect) -> String {
        let mut trigger_text = self.game.get_text(&get_variant_key("trigger", triggered.on)).to_owned();
        if let Some(skill) = triggered.skill {
            trigger_text =
                self.format_values("tell.with_skill", &[&trigger_text, &self.game.content.skills[skill].name]);
        }
        trigger_text = self.add_condition(trigger_text, triggered.when);
        let limits = [
            (triggered.every > 1).then(|| self.format_value("tell.every", &triggered.every)),
            (triggered.chance < 1.0).then(|| self.format_value("tell.rule_chance", &format_percent(triggered.chance))),
            (triggered.cooldown > Ticks::ZERO)
                .then(|| self.format_value("tell.once_in", &format_decimal(triggered.cooldown.as_seconds()))),
        ];
        let trigger_text =
            std::iter::once(trigger_text).chain(limits.into_iter().flatten()).collect::<Vec<_>>().join(", ");
        let prevention_text =
            (triggered.on == Trigger::LethalHit).then(|| self.game.get_text("tell.undone").to_owned());
        // `triggered.strength` scales the hit from which its statuses derive their damage (`hit_damage_fraction`).
        let scale_application = |application: StatusApplication| StatusApplication {
            hit_damage_fraction: application.hit_damage_fraction * triggered.strength,
            ..application
        };
        let effects = triggered.effects.iter().map(|&effect| match effect {
            Effect::Inflict(application) => self.describe_effect(Effect::Inflict(scale_application(application))),
            Effect::Gain(application) => self.describe_effect(Effect::Gain(scale_application(application))),
            other => self.describe_effect(other),
        });
        format!("{trigger_text}: {}", prevention_text.into_iter().chain(effects).collect::<Vec<_>>().join(", "))
    }
}
