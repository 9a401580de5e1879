package runner

import (
	"bytes"
	"context"
	"os"
	"runtime/debug"
	"time"

	"github.com/icecore-dev/icecore/decoder"
)

// call runs the in-process decoder. One that hangs cannot be stopped, only left behind.
func (r *Runner) call(ctx context.Context, private *privateCopy) (Observation, error) {
	f := private.fixture
	in := decoder.Input{Name: f.Name, Data: bytes.Clone(f.Data)}
	var err error
	if f.Folder {
		err = private.make()
		in.Path = private.path()
	} else if f.Data == nil {
		in.Data, err = os.ReadFile(f.Path)
	}
	if err != nil {
		return Observation{}, err
	}
	answer := make(chan Observation, 1)
	go func() {
		o := crashed("the decoder ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				o = crashed("panic: %v%s", cause, withOutput("", debug.Stack()))
			}
			answer <- o
		}()
		result, err := r.config.Func(in)
		switch {
		case err != nil:
			o = crashed("the decoder failed: %v", err)
		case !settle(&result):
			o = crashed("the decoder's outcome is %q, and neither readable nor refused", result.Outcome)
		default:
			o, o.Value = result, bytes.Clone(result.Value) // The decoder may reuse its buffer.
		}
	}()
	select {
	case o := <-answer:
		return o, nil
	case <-time.After(r.config.Decoder.Timeout.Value()):
		return r.timedOut(), nil
	case <-ctx.Done():
		return Observation{}, context.Cause(ctx)
	}
}

// settle drops what does not go with a result's outcome, and reports whether that
// is one which a decoder may give.
func settle(result *decoder.Result) bool {
	switch result.Outcome {
	case decoder.Readable:
		result.Code, result.Site, result.Message = "", "", ""
	case decoder.Refused:
		if result.Value = nil; result.Code == "" {
			result.Code = string(decoder.Refused)
		}
	default:
		return false
	}
	return true
}
