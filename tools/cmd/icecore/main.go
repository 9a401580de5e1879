// Command icecore proves that today's build still reads every file that earlier
// releases wrote.
//
// This package contains flags and wiring only, one file for each subcommand.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/parallel"
)

//go:generate go test -tags e2e -run TestCommandPage . -update

// interrupted is the exit code after Ctrl-C, as shells give it.
const interrupted = 130

func main() {
	// Unless one of its processors is idle, the runtime takes a job's away while that waits for a worker's answer.
	runtime.GOMAXPROCS(parallel.Cores + 1)
	limitMemory()
	os.Exit(run(os.Args[1:]))
}

// limitMemory makes the garbage collector work harder from half of the system's limit. The other half is
// for the threads' stacks, for gaps in the heap, and for what is allocated before a collection ends.
func limitMemory() {
	if limit := memoryCap(); limit < math.MaxInt64 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit / 2)
	}
}

// exclusiveFlags matches cobra's hard-to-read error for two flags that exclude each other.
var exclusiveFlags = regexp.MustCompile(`^if any flags in the group \[(\S+) (\S+)\] are set.*`)

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	failure, ran := errors.AsType[*runError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		complain("interrupted")
		return interrupted
	case !ran:
		message := exclusiveFlags.ReplaceAllString(err.Error(), "--$1 and --$2 cannot be used together")
		complain(fmt.Sprintf("%s\nRun `%s --help` for its usage.", message, cmd.CommandPath()))
		return int(fault.Invalid)
	}
	if code, ok := errors.AsType[reported](failure.error); ok {
		return int(code)
	}
	complain(err.Error())
	return int(fault.Of(failure.error))
}

// The groups of subcommands in the help.
const (
	groupCheck  = "check"
	groupFreeze = "freeze"
	groupSetUp  = "setup"
	groupLook   = "look"
)

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "icecore",
		Short: "Prove that today's build still reads every file that earlier releases wrote",
		Long: `icecore proves that today's build still reads every file that earlier releases wrote.

A corpus keeps those files permanently, each with the result that is expected of
today's decoder. No command rewrites a frozen file.

Exit codes: 0 everything passed; 1 something failed, or the command refused to act;
2 bad usage or a bad manifest; 3 icecore could not tell.`,
		Example: `  icecore init compat -- mytool dump {}
  icecore add testdata/old.db --from "written by 1.0"
  icecore check`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddGroup(
		&cobra.Group{ID: groupCheck, Title: "Check:"},
		&cobra.Group{ID: groupFreeze, Title: "Freeze files and change expected results:"},
		&cobra.Group{ID: groupSetUp, Title: "Set up:"},
		&cobra.Group{ID: groupLook, Title: "Inspect:"},
	)
	root.AddCommand(
		checkCommand(),
		verifyCommand(),
		fuzzCommand(),
		auditCommand(),
		baselineCommand(),

		addCommand(),
		mineCommand(),
		recordCommand(),
		deriveCommand(),
		acceptCommand(),
		knownCommand(),
		reviewCommand(),
		retireCommand(),
		waiveCommand(),

		initCommand(),
		areaCommand(),
		releaseCommand(),

		listCommand(),
		showCommand(),
		supportCommand(),
		dumpCommand(),
		compareCommand(),
		matrixCommand(),
		bisectCommand(),
		affectedCommand(),
	)
	prepare(root)
	return root
}

// runError is an error of a command's own work. Any other is a usage error.
type runError struct{ error }

// prepare gives a command and its subcommands what they all share.
func prepare(cmd *cobra.Command) {
	cmd.Flags().VisitAll(refuseRepeats)
	cmd.PersistentFlags().VisitAll(refuseRepeats)
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := checkInput(cmd, args); err != nil {
				return err
			}
			if err := work(cmd, args); err != nil {
				return &runError{err}
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		prepare(sub)
	}
}

// needSubcommand is the work of a command that only groups others.
func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fault.Invalid.Errorf("unknown command %q; `%s --help` lists them", args[0], cmd.CommandPath())
	}
	return fault.Invalid.Errorf("a subcommand is needed; `%s --help` lists them", cmd.CommandPath())
}

// reported is the exit code of a command whose report has explained the failure.
type reported fault.Code

func (r reported) Error() string { return fmt.Sprintf("exit code %d", int(r)) }

// exit returns the error that ends a command with a code, and prints nothing.
func exit(code fault.Code) error {
	if code == fault.None {
		return nil
	}
	return reported(code)
}

// complain prints a message for the user on standard error.
func complain(message string) { fmt.Fprintln(os.Stderr, "icecore:", report.PlainLines(message)) }
