package main

import (
	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/corpus/report"
)

func baselineVerifyCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Prove that a fresh run equals the golden manifest",
		Long: `Prove that a fresh run equals the golden manifest.

It checks the stored hashes against the stored summaries, runs the reference backend
on the golden seeds, and compares. Any drift fails.`,
		Example:           `  icecore baseline verify fixtures/protocol`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := openOnlyBaseline(args)
			if err != nil {
				return output.finish(cmd, nil, err)
			}
			defer set.Close()
			comparison, err := set.Verify(cmd.Context())
			if err != nil {
				return output.finish(cmd, nil, err)
			}
			return output.conclude(comparison)
		},
	}
	output.declare(cmd, report.Formats())
	return cmd
}
