// Scmosaic integrates single-cell data across batches and modalities, and names the cells.
//
// Each command has a file here with its flags and help, and calls the package of the same name at the root.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/scmosaic/scmosaic"
	"github.com/scmosaic/scmosaic/internal/safefile"
)

// The headings under which help lists the commands.
const (
	prepareGroup   = "Prepare:"
	integrateGroup = "Integrate:"
	nameGroup      = "Name cells:"
	resultGroup    = "Work with a result:"
	otherGroup     = "Other:"
)

// commands lists every command. Each has a Run method, which may ask for a
// context.Context and *globals, and a Help method that ends with an example.
func commands() []kong.Option {
	return []kong.Option{
		// Before a run.
		kong.DynamicCommand("sheet", "Write a sample sheet for a folder of Cell Ranger runs.", prepareGroup, &sheetCommand{}),
		kong.DynamicCommand("count", "Count ATAC fragments on peaks.", prepareGroup, &countCommand{}),
		kong.DynamicCommand("inspect", "Show what a file or sample sheet holds, and how it would be read.", prepareGroup, &inspectCommand{}),

		// The main job.
		kong.DynamicCommand("demo", "Simulate a small study, then integrate and annotate it.", integrateGroup, &demoCommand{}),
		kong.DynamicCommand("integrate", "Integrate batches and modalities.", integrateGroup, &integrateCommand{}),
		kong.DynamicCommand("map", "Place new batches in a finished integration.", integrateGroup, &mapCommand{}),
		kong.DynamicCommand("shard", "Run one stage of an integration, as a job on a cluster.", integrateGroup, &shardCommand{}),

		// Signatures.
		kong.DynamicCommand("annotate", "Name the cells from marker sets or a labelled reference.", nameGroup, &annotateCommand{}),
		kong.DynamicCommand("signatures", "List the features nearest to each cell or group.", nameGroup, &signaturesCommand{}),
		kong.DynamicCommand("enrich", "Test gene sets in each cell or group.", nameGroup, &enrichCommand{}),

		// After a run.
		kong.DynamicCommand("markers", "Find the markers of your own groups.", resultGroup, &markersCommand{}),
		kong.DynamicCommand("cluster", "Cluster at another resolution, or divide one group.", resultGroup, &clusterCommand{}),
		kong.DynamicCommand("pseudobulk", "Sum counts by batch and group, to compare conditions.", resultGroup, &pseudobulkCommand{}),
		kong.DynamicCommand("impute", "Predict a modality in cells that lack it.", resultGroup, &imputeCommand{}),
		kong.DynamicCommand("evaluate", "Score an integration against known cell types.", resultGroup, &evaluateCommand{}),
		kong.DynamicCommand("export", "Write results and counts as one .h5mu or .h5ad file.", resultGroup, &exportCommand{}),
		kong.DynamicCommand("view", "Explore a result in the browser.", resultGroup, &viewCommand{}),

		// The rest.
		kong.DynamicCommand("completion", "Print the script that completes commands in a shell.", otherGroup, &completionCommand{}),
		kong.DynamicCommand("version", "Print the version.", otherGroup, &versionCommand{}),
	}
}

// globals holds the flags that every command takes.
type globals struct {
	Threads uint             `help:"Number of threads (default: all cores). Results do not depend on it." placeholder:"N"`
	Seed    uint64           `help:"Seed of the random choices (default: 0)." placeholder:"N"`
	Quiet   bool             `help:"Print no progress and no notes." short:"q"`
	Version kong.VersionFlag `hidden:""`
	Profile string           `hidden:"" help:"Write a CPU profile to this file."`
}

// Exit statuses other than success.
const (
	exitFailure  = 1
	exitBadInput = 2
)

func main() {
	if os.Getenv("GOGC") == "" {
		boundGarbage(struct{}{})
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C kills at once.
	os.Exit(run(ctx, os.Args[1:]))
}

func newParser(flags *globals) *kong.Kong {
	return kong.Must(flags, append(commands(),
		kong.Name("scmosaic"),
		kong.Description("Integrate single-cell data across batches and modalities, and name the cells. To see it work, run: scmosaic demo"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true, WrapUpperBound: 100}),
		kong.Vars{"version": versionLine()},
	)...)
}

// run carries out a command line and returns its exit status.
func run(ctx context.Context, args []string) int {
	var flags globals
	parser := newParser(&flags)
	kongplete.Complete(parser)
	command, err := parser.Parse(args)
	if err != nil {
		reportUsage(err, len(args) == 0)
		return exitBadInput
	}
	if flags.Threads > 0 {
		runtime.GOMAXPROCS(int(min(flags.Threads, maxThreads)))
	}
	if !flags.Quiet {
		ctx = scmosaic.WithObserver(ctx, newDisplay(os.Stderr))
	}
	if flags.Profile != "" {
		var stop func()
		if ctx, stop, err = startProfile(ctx, flags.Profile); err != nil {
			complain(err)
			return exitFailure
		}
		defer stop()
	}
	ctx = scmosaic.WithCommand(ctx, append([]string{"scmosaic"}, args...))
	command.BindTo(ctx, (*context.Context)(nil))
	switch err := command.Run(&flags); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		complain("interrupted")
	case errors.Is(err, scmosaic.ErrInput):
		complain(err)
		return exitBadInput
	default:
		complain(err)
	}
	return exitFailure
}

// maxThreads bounds --threads, since every thread has buffers of its own.
const maxThreads = 256

// reportUsage explains a command line that could not be parsed; an empty one gets the help.
func reportUsage(err error, empty bool) {
	parse, ok := errors.AsType[*kong.ParseError](err)
	switch {
	case !ok:
		complain(err)
	case empty:
		parse.Context.Stdout = os.Stderr
		_ = parse.Context.PrintUsage(false)
	default:
		name := parse.Context.Model.Name
		if selected := parse.Context.Selected(); selected != nil {
			name = selected.FullPath()
		}
		complain(fmt.Sprintf("%v\nRun \"%s --help\" for usage and an example.", err, name))
	}
}

func complain(message any) {
	fmt.Fprintln(os.Stderr, "scmosaic:", safefile.FinalNames(fmt.Sprint(message)))
}
