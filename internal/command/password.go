package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sendonce/sendonce/internal/signin"
)

func hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hash-password",
		Short: "Make the password_hash of a console user",
		Long: `Read a password of up to 72 bytes from standard input, and print its bcrypt hash
for a user in the file that SENDONCE_CONFIG names. A terminal does not show what you type.`,
		Example: `  sendonce hash-password
  sendonce hash-password < password.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("hash-password reads the password from standard input, because others can see a command's arguments")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			password, err := readPassword(cmd)
			if err != nil {
				return err
			}
			hash, err := signin.Hash(password)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), hash)
			}
			return err
		},
	}
}

func readPassword(cmd *cobra.Command) (string, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return askPassword(cmd, file)
	}
	// Twice the limit is enough to tell that a password is too long.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop)), 2*signin.MaxPasswordBytes))
	return strings.TrimRight(string(text), "\r\n"), err
}

// askPassword reads in raw mode, where Ctrl-C is a key and not a signal, so the terminal is always restored.
func askPassword(cmd *cobra.Command, file *os.File) (string, error) {
	before, err := term.MakeRaw(int(file.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(file.Fd()), before) }()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{file, cmd.ErrOrStderr()}, "")
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil {
			return "", fmt.Errorf("no password was typed: %w", err)
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], nil
}
