// Command bench measures what sendonce's safety costs, against a bare River job that calls
// twilio-go and keeps no ledger. Run it from the repository's root, on an idle Linux machine:
//
//	go run ./internal/lab/bench [-rounds N] [-closed N] [-copies N] [-statements] [-commit-delay D] [benchmark...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"
)

var (
	rounds      = flag.Int("rounds", 5, "interleaved rounds of each comparison")
	closed      = flag.Int("closed", 500_000, "closed notices in the large ledger")
	copies      = flag.Int("copies", 1, "how many times the large ledger is multiplied after its upgrade")
	statements  = flag.Bool("statements", false, "list the costliest statements of life, steady, trickle, large and crowded; needs pg_stat_statements")
	commitDelay = flag.Duration("commit-delay", 20*time.Millisecond, "how long a flush takes in the commits benchmark")
)

type benchmark struct {
	name string
	run  func(*lab)
}

var benchmarks = []benchmark{
	{"life", (*lab).life}, {"steady", (*lab).steady}, {"trickle", (*lab).trickle}, {"drain", (*lab).drain}, {"callbacks", (*lab).callbacks}, {"slowdisk", (*lab).slowDisk},
	{"latency", (*lab).latency}, {"intake", (*lab).intake},
	{"sqldoor", (*lab).sqlDoor}, {"commits", (*lab).commits}, {"batches", (*lab).batches},
	{"brands", (*lab).brands}, {"idle", (*lab).idle}, {"features", (*lab).features}, {"urgent", (*lab).urgent}, {"erasure", (*lab).erasure},
	{"reconcile", (*lab).reconcile}, {"footprint", (*lab).footprint}, {"upgrade", (*lab).upgrade}, {"large", (*lab).large}, {"crowded", (*lab).crowded},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if flag.Arg(0) == "baseline" {
		runBaseline(ctx)
		return
	}
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			must(fmt.Errorf("no benchmark is called %q", name))
		}
	}

	l := newLab(ctx)
	defer l.close()
	for _, b := range benchmarks {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), b.name) {
			fmt.Printf("== %s\n", b.name)
			b.run(l)
		}
	}
}

// must panics, so that deferred calls still stop the processes.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}

// contender is one side of a comparison.
type contender struct {
	name    string
	measure func() float64
}

// compare runs the contenders in turn, round after round, and prints each median beside the first's.
func compare(unit string, contenders ...contender) {
	results := make([][]float64, len(contenders))
	for range *rounds {
		for i, c := range contenders {
			results[i] = append(results[i], c.measure())
		}
	}
	for i, c := range contenders {
		printMedian(c.name, unit, results[i], results[0])
	}
}

func printMedian(name, unit string, results, against []float64) {
	median := quantile(results, 0.5)
	fmt.Printf("%-26s %8.1f %s  ratio %.2f  rounds %.1f\n", name, median, unit, median/quantile(against, 0.5), results)
}
