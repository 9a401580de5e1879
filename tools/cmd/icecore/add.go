package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
)

func addCommand() *cobra.Command {
	var flags freezeFlags
	var from string
	var each bool
	cmd := &cobra.Command{
		Use:     "add PATH... --from TEXT",
		GroupID: groupFreeze,
		Short:   "Freeze files or folders, with the verdicts that the decoder gives them",
		Long: `Freeze files or folders, with the verdicts that the decoder gives them.

A path that lies in an area is frozen where it is. Any other is copied to the top
of the area, under its own name. A folder is one fixture, unless --each is given.
What cannot be frozen is named and left out, and the exit code is then 1.`,
		Example: `  icecore add old.db --from "attached to bug 412" --note "has a v1 index"
  icecore add --each testdata/scripts --from "the 1.0 manual, chapter 3"
  icecore add swipe.ad --from "the 0.9 changelog" --hint "use gesture pan"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if strings.TrimSpace(from) == "" {
				return fault.Invalid.Errorf("say where the files come from, with --from TEXT")
			}
			return flags.run(cmd, paths, func(c *corpus.Corpus, w *corpus.Writer, opts corpus.FreezeOptions) (*report.Report, error) {
				candidates, err := c.Gather(paths, corpus.GatherOptions{Kind: manifest.Derived, Area: flags.area, Each: each})
				if err != nil {
					return nil, err
				}
				for i := range candidates {
					candidates[i].Provenance.From = from
				}
				return w.Freeze(cmd.Context(), candidates, opts)
			})
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "cite in `TEXT` the source that the files were written after")
	cmd.Flags().BoolVar(&each, "each", false, "freeze every file below a folder on its own")
	flags.declare(cmd)
	return cmd
}
