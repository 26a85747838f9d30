package service

import (
	"context"
	"os"
	"path/filepath"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/command"
)

// Command runs one of the commands that need a program's own gateway, audit, doctor or resolve, and returns the exit code.
// It reads standard input and prints just as `sendonce` does.
//
// The args start with the command's name, like os.Args[1:]. The settings are in the form of os.Environ, and need DATABASE_URL.
func Command(ctx context.Context, args, settings []string, own gateway.Gateway) int {
	root := command.ForGateway(filepath.Base(os.Args[0]), settings, own)
	// Given nil, cobra would read the process's arguments.
	root.SetArgs(append([]string{}, args...))
	return command.Execute(ctx, root)
}
