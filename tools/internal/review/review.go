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
	for one := s.queue[:1]; ; {
		alike := slices.DeleteFunc(slices.Clone(s.queue), func(p *corpus.Proposal) bool { return sortOf(p) != sortOf(one[0]) })
		key, err := s.choose(menu(one[0], len(alike)))
		if err != nil {
			return err
		}
		chosen := one
		if key == 'A' || key == 'S' {
			chosen = alike
		}
		switch key {
		case 'q':
			return io.EOF
		case 'l':
			s.list(alike)
		case 's', 'S':
			if one[0].Blocked != "" {
				s.stuck += len(chosen)
			} else {
				s.skipped += len(chosen)
			}
			s.drop(chosen)
			return nil
		default:
			before := len(s.queue)
			if err := s.take(chosen); err != nil || len(s.queue) < before {
				return err
			}
		}
	}
}

func menu(p *corpus.Proposal, alike int) []option {
	options := []option{{'a', "accept"}, {'s', "skip"}}
	if alike > 1 {
		options = append(options, option{'A', fmt.Sprintf("accept all %d like it", alike)}, option{'S', "skip them"}, option{'l', "list them"})
	}
	if p.Blocked != "" {
		options = slices.DeleteFunc(options, func(o option) bool { return o.key == 'a' || o.key == 'A' })
		if alike > 1 {
			options[1].text = fmt.Sprintf("skip all %d like it", alike)
		}
	}
	return append(options, option{'q', "quit"})
}

var numbers = regexp.MustCompile(`\d+`)

// sortOf is the same for changes that one reason is likely to explain: values that
// differ in the same fields, or refusals that moved between the same codes. Those
// that need a hint must have the same message too, but for its numbers.
func sortOf(p *corpus.Proposal) string {
	r := &p.Result
	parts := []string{string(r.Status), fmt.Sprint(p.Blocked != "", p.NeedsHint)}
	switch {
	case p.Blocked != "":
	case p.NeedsHint || r.Status == report.Broke:
		parts = append(parts, numbers.ReplaceAllString(strings.ReplaceAll(r.Got, r.Path, ""), "N"))
	case r.Status == report.Loosened:
		parts = append(parts, r.Entry.Code, r.Entry.Site)
	default:
		for _, d := range r.Diff {
			if parts = append(parts, numbers.ReplaceAllString(d.Field, "N")); r.Status == report.RefusalChanged {
				parts = append(parts, d.String())
			}
		}
		slices.Sort(parts[2:])
	}
	return strings.Join(slices.Compact(parts), "\n")
}

func (s *session) drop(decided []*corpus.Proposal) {
	gone := map[*corpus.Proposal]bool{}
	for _, p := range decided {
		gone[p] = true
	}
	s.queue = slices.DeleteFunc(s.queue, func(p *corpus.Proposal) bool { return gone[p] })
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
	s.drop(taken)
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
