// Package review lets a person decide on changed verdicts, one at a time, in a
// terminal.
//
// It asks no decoder and writes no file: it is given proposals, and a function that
// accepts some. It prints line by line, so all that was decided stays on the screen.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/report"
)

// Accept records one decision on some proposals, and returns a result for each.
type Accept func([]*corpus.Proposal, corpus.Decision) ([]report.Result, error)

// gravity is the order in which changes are shown. Any other status comes last.
var gravity = []report.Status{report.Broke, report.ValueChanged, report.Loosened, report.RefusalChanged}

type session struct {
	*screen
	accept Accept
	// queue holds what is undecided, and starts with what is on the screen.
	queue                           []*corpus.Proposal
	total, accepted, skipped, stuck int
	// reason is the last one that was given.
	reason string
}

// Run goes through the proposals, and returns how many changes are left unaccepted.
func Run(ctx context.Context, t Terminal, proposals []*corpus.Proposal, accept Accept) (left int, err error) {
	queue := slices.DeleteFunc(slices.Clone(proposals), func(p *corpus.Proposal) bool { return p.Result.Status.Passes() })
	if len(queue) == 0 {
		_, err := fmt.Fprintln(t.Out, "review: no verdict changed")
		return 0, err
	}
	rank := func(p *corpus.Proposal) uint { return uint(slices.Index(gravity, p.Result.Status)) }
	slices.SortStableFunc(queue, func(a, b *corpus.Proposal) int { return cmp.Compare(rank(a), rank(b)) })
	s := &session{screen: newScreen(ctx, t), accept: accept, queue: queue, total: len(queue)}
	for err == nil && len(s.queue) > 0 {
		s.show(s.queue[0], s.total-len(s.queue)+1, s.total)
		err = s.decide()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	s.printf("\nreview: %s\n", s.tally())
	return s.total - s.accepted, err
}

func (s *session) tally() string {
	text := fmt.Sprintf("%d accepted", s.accepted)
	for i, n := range []int{s.skipped, s.stuck, len(s.queue)} {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, []string{"skipped", "cannot be accepted", "not reviewed"}[i])
		}
	}
	return text
}

// decide takes at least the first proposal off the queue, or returns io.EOF to quit.
func (s *session) decide() error {
	one, alike, kin := s.queue[:1], s.sharing(sortOf), s.sharing(kindOf)
	for {
		key, err := s.choose(menu(one[0], len(alike), len(kin)))
		if err != nil {
			return err
		}
		chosen := map[byte][]*corpus.Proposal{'a': one, 's': one, 'A': alike, 'S': alike, 'E': kin}[key]
		switch key {
		case 'q':
			return io.EOF
		case 'l':
			s.list("like this one", alike)
			s.list("other "+string(one[0].Result.Status), without(kin, alike))
		case 's', 'S':
			if one[0].Blocked != "" {
				s.stuck += len(chosen)
			} else {
				s.skipped += len(chosen)
			}
			s.queue = without(s.queue, chosen)
			return nil
		default:
			before := len(s.queue)
			if err := s.take(chosen); err != nil || len(s.queue) < before {
				return err
			}
		}
	}
}

// sharing returns the undecided proposals that agree with the first in a trait.
func (s *session) sharing(trait func(*corpus.Proposal) string) []*corpus.Proposal {
	first := trait(s.queue[0])
	return slices.DeleteFunc(slices.Clone(s.queue), func(p *corpus.Proposal) bool { return trait(p) != first })
}

func menu(p *corpus.Proposal, alike, kin int) (options []option) {
	offer := func(sensible bool, key byte, format string, args ...any) {
		if sensible {
			options = append(options, option{key, fmt.Sprintf(format, args...)})
		}
	}
	open := p.Blocked == ""
	offer(open, 'a', "accept")
	offer(true, 's', "skip")
	offer(open && alike > 1, 'A', "accept %d alike", alike)
	offer(alike > 1, 'S', "skip %d alike", alike)
	offer(open && kin > alike, 'E', "accept all %d %s", kin, p.Result.Status)
	offer(kin > 1, 'l', "list")
	offer(true, 'q', "quit")
	return options
}

var numbers = regexp.MustCompile(`\d+`)

// kindOf is the same for changes that one decision may cover: those of one status
// and, for a break or where a hint is needed, of one message but for its numbers.
func kindOf(p *corpus.Proposal) string {
	r := &p.Result
	kind := fmt.Sprintln(r.Status, p.Blocked != "", p.NeedsHint)
	if p.Blocked == "" && (p.NeedsHint || r.Status == report.Broke) {
		kind += numbers.ReplaceAllString(strings.ReplaceAll(r.Got, r.Path, ""), "N")
	}
	return kind
}

// sortOf is the same for changes of one kind that are likely to have one cause: values
// that differ in the same fields, or refusals that left or moved between the same codes.
func sortOf(p *corpus.Proposal) string {
	r, traits := &p.Result, []string{kindOf(p), p.Result.Entry.Code, p.Result.Entry.Site}
	for _, d := range r.Diff {
		if r.Status == report.RefusalChanged {
			traits = append(traits, d.String())
		} else {
			traits = append(traits, numbers.ReplaceAllString(d.Field, "N"))
		}
	}
	slices.Sort(traits)
	return strings.Join(slices.Compact(traits), "\n")
}

func without(all, some []*corpus.Proposal) []*corpus.Proposal {
	gone := map[*corpus.Proposal]bool{}
	for _, p := range some {
		gone[p] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(p *corpus.Proposal) bool { return gone[p] })
}

// take asks for a decision and records it. What is left out stays in the queue.
func (s *session) take(chosen []*corpus.Proposal) error {
	d, err := s.ask(chosen)
	if errors.Is(err, errBack) {
		return nil
	} else if err != nil {
		return err
	}
	results, err := s.accept(chosen, d)
	var taken []*corpus.Proposal
	for i, r := range results {
		if r.Status == report.LeftOut {
			s.field("left", r.Path+": "+r.Got, red)
		} else {
			taken = append(taken, chosen[i])
		}
	}
	if len(taken) > 0 {
		s.printf("  %s\n", s.paint(green, fmt.Sprintf("accepted %d", len(taken))))
	}
	s.reason, s.accepted = d.Reason, s.accepted+len(taken)
	s.queue = without(s.queue, taken)
	return err
}

func (s *session) ask(chosen []*corpus.Proposal) (d corpus.Decision, err error) {
	d.Named = true
	if s.reason == "" {
		s.note("Why does the verdict change? It goes into the release notes. Ctrl-C goes back.")
	} else {
		s.note("Enter alone repeats: " + s.reason)
	}
	for d.Reason == "" {
		if d.Reason, err = s.readLine("reason: "); err != nil {
			return d, err
		}
		d.Reason = cmp.Or(d.Reason, s.reason)
	}
	if !chosen[0].NeedsHint {
		return d, nil
	}
	s.note("Which part of the message tells a user what to do? The decoder must keep it from now on.")
	s.field("says", chosen[0].Message, "")
	for {
		if d.Hint, err = s.readLine("hint: "); err != nil {
			return d, err
		}
		lacking := slices.IndexFunc(chosen, func(p *corpus.Proposal) bool { return !strings.Contains(p.Message, d.Hint) })
		switch {
		case d.Hint == "":
			s.note("A hint is needed. Ctrl-C goes back.")
		case lacking >= 0:
			s.note("That is not in the message for " + chosen[lacking].Result.Path + ":")
			s.field("says", chosen[lacking].Message, "")
		default:
			return d, nil
		}
	}
}
