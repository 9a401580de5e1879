package main

import (
	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/report"
)

type checkFlags struct {
	corpus    corpusFlag
	decoder   decoderFlags
	output    outputFlags
	run       string
	bytesOnly bool
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:     "check [DIR...]",
		GroupID: groupCheck,
		Short:   "Prove that every fixture is unchanged and gets its verdict",
		Long: `Prove that every fixture is unchanged and gets its verdict.

It checks every corpus below the folders: pins, then verdicts, round trips and the
policy. It builds and runs each corpus's decoder, needs no git, and writes nothing
in the tree.`,
		Example: `  icecore check
  icecore check fixtures --run 'mined/*.v1.*' --verbose
  icecore check --decoder './next/mytool dump {}' --format json --out report.json`,
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, folders []string) error {
			rep, err := flags.checkAll(cmd, folders)
			return flags.output.finish(cmd, rep, err)
		},
	}
	cmd.Flags().StringVar(&flags.run, "run", "", "check only the fixtures whose path, name or folder matches `GLOB`")
	cmd.Flags().BoolVar(&flags.bytesOnly, "bytes-only", false, "check the pins alone, and run no program")
	flags.corpus.declare(cmd)
	flags.decoder.declare(cmd)
	flags.output.declare(cmd, report.Formats())
	return cmd
}

func (f *checkFlags) checkAll(cmd *cobra.Command, folders []string) (*report.Report, error) {
	dirs, err := f.corpus.findAll(folders)
	if err != nil {
		return nil, err
	}
	all := new(report.Report)
	for _, dir := range dirs {
		rep, err := f.check(cmd, dir)
		if cmd.Context().Err() != nil {
			return nil, cmd.Context().Err()
		} else if err != nil {
			all.Fail(dir, inCorpus(dir, err, len(dirs) > 1))
		} else {
			all.Merge(rep)
		}
	}
	if len(all.Results)+len(all.Errors) == 0 {
		return all, fault.Refused.Errorf("--run %q matches no fixture, so nothing was checked; `icecore list` shows their paths", f.run)
	}
	return all, nil
}

// inCorpus names the corpus in an error, where there are several. An error about a
// manifest names its file already.
func inCorpus(dir string, err error, several bool) error {
	if code := fault.Of(err); several && code != fault.Invalid {
		return code.Errorf("%s: %w", dir, err)
	}
	return err
}

func (f *checkFlags) check(cmd *cobra.Command, dir string) (*report.Report, error) {
	c, err := corpus.Open(dir)
	if err != nil {
		return nil, err
	}
	opts := corpus.CheckOptions{Run: f.run, KeepEntries: f.output.format == report.HTML}
	skipsRoundtrip := false
	if !f.bytesOnly {
		if opts.Runner, err = f.decoder.start(cmd, c); err != nil {
			return nil, err
		}
		defer opts.Runner.Close()
		skipsRoundtrip = f.decoder.dropRoundtrip(c)
	}
	var done func()
	opts.Progress, done = progress(c.Name)
	defer done()
	rep, err := c.Check(cmd.Context(), opts)
	if err == nil && skipsRoundtrip {
		rep.Warn(c.Name, "the round trip was skipped: it needs the build that --decoder replaces; --bin keeps it")
	}
	return rep, err
}
