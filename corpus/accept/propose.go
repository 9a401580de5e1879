package accept

import (
	"context"
	"fmt"
	"strings"

	"github.com/icecore-dev/icecore/corpus/sample"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/check"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/result"
)

// Proposal is a fixture, and what the decoder does with it now.
type Proposal struct {
	// Result is what check says of it. It has the entry.
	Result report.Result
	// Message is the decoder's message, if it refuses the fixture.
	Message string
	// Blocked, if not empty, says why no reason or hint can get it accepted.
	Blocked string
	// NeedsHint says that it is a break with a message, or that the message has lost a
	// hint that a person chose.
	NeedsHint bool
	// Signature is the same for two proposals of one process only if all their
	// differences are alike.
	Signature string

	readings judge.TwoReadings
	// sample is set for one of today's samples, which has no readings.
	sample *sample.Item
	// status takes no account of a known gap.
	status result.Status
	// staleSnapshot says that the snapshot is missing or wrong.
	staleSnapshot bool
	// inDoubt says that a doubt blocks it.
	inDoubt bool
	// gained says that the value passes, with members that the expected one lacks.
	gained bool
}

// changesResult reports whether the decoder's first reading is not the expected one.
func (p *Proposal) changesResult() bool {
	return p.status != result.OK && p.status != result.RoundtripFailed && p.status != result.Damaged
}

// eachProposal has the decoder read the selected fixtures, and calls visit for each that
// fails or is named. The calls overlap.
func eachProposal(
	ctx context.Context, c *corpus.Corpus, s corpus.Selection, opts check.Options,
	visit func(*Proposal, *pipeline.Item) error,
) error {
	today, stages := opts.Decoder, opts.Stages()
	places, err := opts.Frozen(c)
	if err != nil {
		return err
	}
	twins, err := readTwins(ctx, c) // It also finds an invalid entry before anything is accepted.
	if err != nil {
		return err
	}
	wanted := func(item *pipeline.Item, o *pipeline.Outcome) bool {
		return s.Names(item.Path) || item.Snapshot != nil ||
			o.Finding.Status != result.OK && o.Finding.Status != result.Known
	}
	stages.Twice = func(item *pipeline.Item, o *pipeline.Outcome) bool {
		return wanted(item, o) || twins.mayDiffer(item)
	}
	return pipeline.Run(ctx, c, pipeline.Files(places), pipeline.Today(today), stages, func(item *pipeline.Item) error {
		read := len(item.Outcomes) > 0
		passes := !s.Names(item.Path) && item.Bytes == nil && (!read || !wanted(item, &item.Outcomes[0]))
		if item.Invalid != nil || passes && (!read || !twins.mayDiffer(item)) {
			return item.Invalid
		}
		p := newProposal(c, item)
		p.Result.Entry = item.Entry
		if err := twins.block(ctx, today, p); err != nil || passes && p.Blocked == "" {
			return err
		} else if passes {
			p.Result.Status = result.ValueChanged // As check says of it.
		}
		return visit(p, item)
	})
}

func newProposal(c *corpus.Corpus, item *pipeline.Item) *Proposal {
	e := item.Entry
	if e.Retired != "" {
		return &Proposal{
			Result:  report.NewResult(c.Name, item.Path, result.Finding{Status: result.Retired}),
			Blocked: "it is retired",
		}
	} else if f := item.Bytes; f != nil {
		return &Proposal{
			Result:  report.NewResult(c.Name, item.Path, *f),
			Blocked: fmt.Sprintf("it is %s, and only a result can be accepted, never bytes; %s", f.Status, f.Remedy),
		}
	}
	o := &item.Outcomes[0]
	if o.ReadsNothing && o.Judgement.Status == result.Broke { // A break is accepted only where a person selects it.
		o.Doubt = nil
	}
	p := &Proposal{
		Message: o.First.Message, readings: o.TwoReadings(), status: o.Judgement.Status,
		staleSnapshot: item.Snapshot != nil,
	}
	p.Result = report.NewResult(c.Name, item.Path, o.Finding)
	if p.status == result.OK && p.staleSnapshot {
		p.Result = report.NewResult(c.Name, item.Path, *item.Snapshot)
	}
	p.Result.Gap = o.Gap
	p.Signature = signature(o)
	readings := p.readings
	readings.NoHint = true // Whether the message is stable is left for when the hint is known.
	taken, err := readings.Take()
	was, mayGain := o.Case.Expected.Snapshot, c.Settings.Values.NewFields == manifest.NewFieldsAllow
	if p.status == result.OK && mayGain && was != nil && taken.Snapshot != nil {
		p.gained = !o.Case.Rules.Equal(*taken.Snapshot, *was)
	}
	switch {
	case err != nil && o.Finding.Status != result.Known:
		p.Blocked, p.inDoubt = err.Error(), o.Doubt != nil
	case p.status == result.Damaged && o.Finding.Status != result.Known:
		p.Blocked = fmt.Sprintf("accepting cannot repair a damaged file: %s\n%s",
			o.Finding.Actual, o.Finding.Remedy)
	case p.status == result.RoundtripFailed && o.Finding.Status != result.Known:
		p.Blocked = fmt.Sprintf("its round trip fails, which accepting cannot change: %s\n%s",
			o.Finding.Actual, o.Finding.Remedy)
	case o.Case.Permanent && !taken.SameClass(e.Verdict) && p.status != result.OK:
		p.Blocked = fmt.Sprintf("its area is permanent, so it stays %s; now it is %s",
			e.Verdict, judge.Describe(o.First.Observation))
	}
	lostHint := e.HintChosen && !judge.HasHint(e.Verdict, p.Message, &c.Settings.Decoder)
	p.NeedsHint = o.First.Outcome == decoder.Refused && p.Message != "" && (e.Outcome == decoder.Readable || lostHint)
	return p
}

// signature is the same for two fixtures only if all their differences are alike.
func signature(o *pipeline.Outcome) string {
	j := &o.Judgement
	if j.Value != nil && j.Status == result.ValueChanged && o.Case.Expected.Snapshot == nil {
		return o.Case.Path // Nothing is known about how its value differs.
	}
	traits := []string{fmt.Sprint(j.Changes.Signature)}
	for _, d := range j.Diff {
		if j.Status == result.RefusalChanged {
			traits = append(traits, d.String())
		} else if strings.HasPrefix(d.Field, "fact ") {
			traits = append(traits, d.Kind+" "+d.Field)
		}
	}
	return strings.Join(traits, "\n")
}
