// Package bytepath is the reference producer for icecore's baselines: a small framed
// protocol, run wholly in memory, whose bytes are never shown.
//
//	seed -> profile -> scenario -> session -> encoder -> bounded pipe
//	     -> decoder -> sequence check -> reassembly -> summary
//
// It has two backends. The interpreted one walks a profile at run time, and [Generate]
// writes the other as Go code. It is not a transport: it opens no socket and encrypts nothing.
package bytepath

import (
	"context"
	"encoding/json"
	"io"

	"github.com/icecore-dev/icecore/decoder/bytepath/internal/codegen"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/frame"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/interpreter"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/producer"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/profile"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/session"
)

// Scenarios returns the names of the scenarios.
func Scenarios() []string { return session.Scenarios() }

// Summarize runs a scenario on the interpreted backend. It returns the JSON object that a
// baseline expects, with the parts semantic, trace and shape.
func Summarize(seed uint64, scenario string) ([]byte, error) {
	summary, err := session.Run(interpreter.New(profile.Compile(seed)), seed, scenario)
	if err != nil {
		return nil, err
	}
	return json.Marshal(summary)
}

// Generate writes the generated backend for seeds into dir, as a Go module that needs
// only the standard library. It replaces no file that it did not write.
func Generate(dir string, seeds ...uint64) error { return codegen.Write(dir, seeds) }

// Main is the bytepath program. It takes the arguments that follow the program's name,
// and returns the exit code: 0, 1 for a failure or 2 for bad usage.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var err error
	if len(args) > 0 && args[0] == "codegen" {
		err = codegen.Command(ctx, args[1:], stdout)
	} else {
		err = producer.Run(interpreted, args, stdin, stdout)
	}
	return producer.Exit(err, producer.Usage+codegen.Usage, stderr)
}

func interpreted(seed uint64) (frame.Codec, error) {
	return interpreter.New(profile.Compile(seed)), nil
}
