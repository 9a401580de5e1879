package corpus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/internal/judge"
	"github.com/icecore-dev/icecore/corpus/internal/secret"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
)

// This file holds the steps to a new verdict, which freezing and accepting share.

func checkHint(hint string) error {
	if hint != "" && strings.TrimSpace(hint) == "" {
		return fault.Invalid.Errorf("the hint is blank, so any message would hold it; give the words that tell users what to do")
	}
	return nil
}

// takeVerdict is judge.Take with the hint that a person chose, if any.
func takeVerdict(fixture string, first, second runner.Observation, settings manifest.Decoder, hint string) (judge.Taken, error) {
	if hint == "" {
		return judge.Take(fixture, first, second, &settings)
	}
	settings.Messages = manifest.MessagesIgnore
	taken, err := judge.Take(fixture, first, second, &settings)
	switch {
	case err != nil:
	case first.Outcome == decoder.Readable:
		err = errors.New("--hint is for a refusal, and the decoder reads it")
	case !strings.Contains(first.Message, hint) || !strings.Contains(second.Message, hint):
		err = fmt.Errorf("the hint %q does not occur in the message; it is %s", hint, judge.Describe(first))
	}
	taken.Verdict.Hint, taken.Verdict.HintChosen = hint, true
	return taken, err
}

// noSecret keeps a secret that only the decoder uncovers out of entries and reports.
func noSecret(observations ...runner.Observation) error {
	for _, o := range observations {
		if found := cmp.Or(secret.In(o.Value), secret.In(fmt.Append(nil, o.Message, o.Facts))); found != "" {
			return secretError("the decoder's output", found)
		}
	}
	return nil
}

// observeTwice runs the decoder twice. Output that seems to hold the time gets its
// second run in another second, since a clock would otherwise pass for a constant.
func observeTwice(ctx context.Context, run *runner.Runner, f runner.Fixture, settings *manifest.Decoder) (first, second runner.Observation, err error) {
	start := time.Now()
	first, err = run.Observe(ctx, f)
	if err != nil || first.Outcome == runner.Crashed || first.Outcome == runner.TimedOut {
		return first, first, err
	}
	output := fmt.Append(nil, first.Message, first.Facts)
	if settings.Values != manifest.ValuesIgnore {
		output = append(output, first.Value...)
	}
	end := time.Now()
	for _, t := range []time.Time{start.UTC(), end.UTC()} {
		if bytes.Contains(output, []byte(t.Format(":04:05"))) || bytes.Contains(output, strconv.AppendInt(nil, t.Unix(), 10)) {
			time.Sleep(time.Until(end.Truncate(time.Second).Add(time.Second + 20*time.Millisecond)))
		}
	}
	second, err = run.ObserveAgain(ctx, f)
	return first, second, err
}
