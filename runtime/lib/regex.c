// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs every way through the expression in step, so the time is at most the text's length times
 * the expression's. A thread follows one group only; each group asked for takes a run of its own.
 */
#include "regex.h"

#include <linux/build_bug.h>
#include <linux/string.h>

#define TW_NO_GROUP (-1)

struct tw_regex_thread {
	int step;
	int start; /* of the match */
	int from, to; /* of the group */
};

#define TW_STEPS_PER_REGEX_STEP 56
#define TW_REGEX_WORK_AT_ONCE 256

struct tw_matcher {
	const struct tw_regex *regex;
	const unsigned char *text;
	int group;
	struct tw_regex_thread *waiting, *next, *forks; /* each has room for one thread a step */
	int next_count;
	unsigned long work; /* steps taken */
	int *reached; /* for each step, 1 + the last position at which a thread was there */
};

static_assert(3 * sizeof(struct tw_regex_thread) + sizeof(int) <= TW_REGEX_STEP_ROOM);

/* Takes the steps that need no byte, and queues the threads that result, the preferred first. */
static void tw_advance(struct tw_matcher *m, struct tw_regex_thread thread, int at)
{
	int forks = 0;

	for (;;) {
		const struct tw_regex_step *step = &m->regex->steps[thread.step];
		bool goes_on = m->reached[thread.step] != at + 1;
		int distance = 1;

		m->reached[thread.step] = at + 1;
		m->work++;
		switch (goes_on ? step->op : TW_REGEX_JUMP) {
		case TW_REGEX_FORK:
			m->forks[forks] = thread;
			m->forks[forks++].step += step->b;
			fallthrough;
		case TW_REGEX_JUMP:
			distance = step->a;
			break;
		case TW_REGEX_OPEN:
			thread.from = step->a == m->group ? at : thread.from;
			break;
		case TW_REGEX_CLOSE:
			thread.to = step->a == m->group ? at : thread.to;
			break;
		case TW_REGEX_START:
			goes_on = !at;
			break;
		case TW_REGEX_END:
			goes_on = !m->text[at];
			break;
		default:
			m->next[m->next_count++] = thread;
			goes_on = false;
		}
		if (goes_on)
			thread.step += distance;
		else if (forks)
			thread = m->forks[--forks];
		else
			return;
	}
}

static bool tw_takes(const struct tw_regex *regex, const struct tw_regex_step *step,
		     unsigned char byte)
{
	if (step->op == TW_REGEX_BYTE)
		return byte && byte == step->a;
	return byte && regex->sets[step->a].words[byte / 64] >> (byte % 64) & 1;
}

static bool tw_regex_pay(struct tw_context *c, struct tw_matcher *m)
{
	unsigned long steps = m->work * TW_STEPS_PER_REGEX_STEP;

	m->work = 0;
	return tw_charge(c, steps);
}

/* Finds the leftmost longest match; or, with TW_NO_GROUP, any. */
static bool tw_regex_search(struct tw_context *c, const struct tw_regex *regex, const char *text,
			    int group, struct tw_regex_thread *best)
{
	struct tw_regex_thread *room = tw_run_state_room(c), *emptied;
	long steps = regex->step_count;
	struct tw_matcher m = { .regex = regex,
				.text = (const unsigned char *)text,
				.group = group,
				.waiting = room,
				.next = room + steps,
				.forks = room + 2 * steps,
				.next_count = 0,
				.work = 0,
				.reached = (int *)(room + 3 * steps) };
	bool found = false;
	int at, count, i;

	memset(m.reached, 0, steps * sizeof(*m.reached));
	for (at = 0;; at++) {
		if (!found)
			tw_advance(&m, (struct tw_regex_thread){ .start = at }, at);
		emptied = m.waiting;
		m.waiting = m.next;
		m.next = emptied;
		count = m.next_count;
		m.next_count = 0;
		for (i = 0; i < count && !(found && m.waiting[i].start > best->start); i++) {
			struct tw_regex_thread thread = m.waiting[i];
			const struct tw_regex_step *step = &regex->steps[thread.step++];

			if (step->op == TW_REGEX_ACCEPT) {
				*best = thread;
				found = true;
			} else if (tw_takes(regex, step, m.text[at])) {
				tw_advance(&m, thread, at + 1);
			}
		}
		if (m.work >= TW_REGEX_WORK_AT_ONCE && !tw_regex_pay(c, &m))
			return false;
		if (!text[at] || (found && (group == TW_NO_GROUP || !m.next_count)))
			break;
	}
	return tw_regex_pay(c, &m) && found;
}

long tw_regex_match(struct tw_context *c, const struct tw_regex *regex, const char *text)
{
	struct tw_regex_thread unused = {};
	bool found = tw_regex_search(c, regex, text, TW_NO_GROUP, &unused);

	tw_run_state(c)->matched = found ? regex : NULL;
	if (found)
		tw_string_copy(tw_run_state_subject(c), text);
	return found;
}

long tw_regex_group_count(struct tw_context *c)
{
	if (tw_run_state(c)->matched)
		return tw_run_state(c)->matched->group_count;
	tw_error(c, "there are no groups: the last =~ did not match, or there was none");
	return 0;
}

void tw_regex_group(struct tw_context *c, char *to, long group)
{
	long count = tw_regex_group_count(c);
	struct tw_regex_thread best = {};

	if (group < 0 || group >= count) {
		tw_error(c, "there is no group %ld: the last match has %ld, from 0", group, count);
		return;
	}
	tw_regex_search(c, tw_run_state(c)->matched, tw_run_state_subject(c), (int)group, &best);
	memcpy(to, tw_run_state_subject(c) + best.from, best.to - best.from);
	to[best.to - best.from] = '\0';
}
