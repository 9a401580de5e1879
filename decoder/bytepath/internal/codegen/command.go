package codegen

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/icecore-dev/icecore/decoder/bytepath/internal/producer"
)

// Usage describes the command.
const Usage = `  codegen --seed N... --out DIR [--build FILE]
                                 write a Go module with a codec for each seed, and compile it to FILE;
                                 --seed may be repeated, and takes a range as FIRST..LAST
  codegen --quick [--seed N...] [--out DIR] [--format text|json]
                                 generate, build and test the module against the interpreter
`

const (
	gateName = "bytepath_fixture_generated_backend_parity"
	// maxSeeds keeps a mistyped range from filling the disk.
	maxSeeds = 1000
)

// goldenSeeds are the seeds of the byte path's baseline.
var goldenSeeds = []uint64{12345, 12346, 12347}

// Command runs codegen with the given flags.
func Command(ctx context.Context, args []string, stdout io.Writer) error {
	var seeds []uint64
	flags := flag.NewFlagSet("codegen", flag.ContinueOnError)
	flags.Func("seed", "", func(text string) (err error) {
		seeds, err = appendSeeds(seeds, text)
		return err
	})
	out, bin := flags.String("out", "", ""), flags.String("build", "", "")
	quick, format := flags.Bool("quick", false, ""), flags.String("format", "text", "")
	if err := producer.Parse(flags, args); err != nil {
		return err
	}
	switch {
	case *format != "text" && *format != "json":
		return fmt.Errorf("%w: --format is text or json, not %q", producer.ErrUsage, *format)
	case *quick && *bin != "":
		return fmt.Errorf("%w: --quick keeps no program; leave out --build", producer.ErrUsage)
	case *quick:
		return runGate(ctx, *out, seeds, *format, stdout)
	case len(seeds) == 0 || *out == "":
		return fmt.Errorf("%w: codegen needs --seed and --out, or --quick", producer.ErrUsage)
	}
	if err := Write(*out, seeds); err != nil || *bin == "" {
		return err
	}
	return Build(ctx, *out, *bin)
}

func appendSeeds(seeds []uint64, text string) ([]uint64, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 64)
	last, lastErr := strconv.ParseUint(to, 10, 64)
	if firstErr != nil || lastErr != nil || last < first {
		return nil, errors.New("want a whole number, or a rising range such as 1..20")
	}
	if last-first >= uint64(maxSeeds-len(seeds)) {
		return nil, fmt.Errorf("one module serves at most %d seeds", maxSeeds)
	}
	for i := range last - first + 1 {
		seeds = append(seeds, first+i)
	}
	return seeds, nil
}

// gate has the form of a gate in an audit's JSON.
type gate struct {
	Name     string `json:"name"`
	Passed   bool   `json:"passed"`
	Severity string `json:"severity"`
	Detail   string `json:"detail"`
}

func runGate(ctx context.Context, dir string, seeds []uint64, format string, stdout io.Writer) (err error) {
	if len(seeds) == 0 {
		seeds = goldenSeeds
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "bytepath-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	if err := Write(dir, seeds); err != nil {
		return err
	}
	g, word := gate{gateName, true, "error", fmt.Sprintf("the code for seeds %d builds, passes its tests and trades frames with the interpreter", seeds)}, "ok"
	if failure := Check(ctx, dir, seeds); failure != nil {
		g.Passed, g.Detail, word = false, failure.Error(), "FAIL"
	}
	if format == "json" {
		err = json.NewEncoder(stdout).Encode(struct {
			Schema int    `json:"schema"`
			OK     bool   `json:"ok"`
			Gates  []gate `json:"gates"`
		}{1, g.Passed, []gate{g}})
	} else {
		_, err = fmt.Fprintf(stdout, "%s  %s: %s\n", word, g.Name, g.Detail)
	}
	if err == nil && !g.Passed {
		return errors.New("the generated backend failed its gate")
	}
	return err
}
