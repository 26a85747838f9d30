package command

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Modified bool   `json:"modified"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func readBuild(version string) build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				b.Commit = setting.Value
			case "vcs.modified":
				b.Modified = setting.Value == "true"
			}
		}
	}
	b.Version = cmp.Or(b.Version, "(devel)")
	return b
}

func (b build) String() string {
	facts := []string{b.Go, b.Platform}
	if b.Commit != "" {
		facts = append(facts, "commit "+b.Commit[:min(len(b.Commit), 12)])
	}
	if b.Modified {
		facts = append(facts, "modified")
	}
	return "sendonce " + b.Version + " (" + strings.Join(facts, ", ") + ")"
}

func versionCommand(b build) *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:     "version",
		Short:   "Print the version of this build",
		Example: `  sendonce version --json`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return answer(cmd, b, func(p *page) { p.row(b.String()) })
		},
	})
}
