package command

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/ops/preview"
	"github.com/sendonce/sendonce/internal/segments"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

func previewCommand(env environment) *cobra.Command {
	// The id and the number are there only so that the rest is checked as every door checks it.
	typed := notice.Notice{ID: "preview", To: "+12025550142"}
	var asMail bool
	var htmlPath string
	cmd := addJSONFlag(&cobra.Command{
		Use:   "preview (TEMPLATE [--data JSON] | --text TEXT)",
		Short: "Show a text as the customer would get it, and what it costs in segments",
		Long: `Render a template from SENDONCE_TEMPLATES, or take a plain text, and print it with
its encoding, its segments and the characters that make it dearer.

It sends nothing, and needs no database.`,
		Example: `  sendonce preview shipped --data '{"order": "1042"}' --locale fr-CA
  sendonce preview shipped --data '{"order": "1042"}' --mail
  sendonce preview shipped --data '{"order": "1042"}' --html mail.html
  sendonce preview --text "Your order has shipped."`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && typed.Template != "" || len(args) == 0 && typed.Template == "" && typed.Text == "" {
				return errors.New("preview takes one template's name, or --text with the text in quotes; see `sendonce preview --help`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				typed.Template = args[0]
			}
			n, err := typed.Normalize()
			if err != nil {
				return err
			}
			settings, err := config.Load(env, 0)
			if err != nil {
				return err
			}
			set := templates.Open(settings.Templates)
			if asMail || htmlPath != "" {
				mail, err := preview.OfMail(set, n)
				if err == nil && htmlPath != "" {
					err = writeHTML(htmlPath, mail)
				}
				if err != nil {
					return err
				}
				return answer(cmd, mail, func(p *page) { printMail(p, mail, htmlPath) })
			}
			text, err := preview.OfText(set, n)
			if err != nil {
				return err
			}
			return answer(cmd, text, func(p *page) { printText(p, text) })
		},
	})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Func("template", "the template's `name`, as send takes it", filled(&typed.Template))
	flags.Func("data", "the template's values, as a `JSON` object", filled((*string)(&typed.Data)))
	flags.StringVar(&typed.Locale, "locale", "", "the customer's language, as a BCP 47 `tag` such as fr-CA")
	flags.StringVar(&typed.Brand, "brand", "", "the `brand` whose templates come first, if not the default")
	flags.Func("text", "a plain `text`, in place of a template", filled(&typed.Text))
	flags.BoolVar(&asMail, "mail", false, "show the mail that would go in the text's place")
	flags.Func("html", "show the mail, and write its HTML part to this `file`", filled(&htmlPath))
	takeOnce(cmd, "data")
	return cmd
}

func printText(p *page, v preview.Text) {
	printLines(p, v.Text)
	p.row()
	p.field("File", v.File)
	p.field("Encoding", string(v.Encoding))
	p.field("Characters", number(v.Characters))
	p.field("Segments", fmt.Sprintf("%d, with room for %s", v.Segments, counted(v.Room, "more character")))
	if len(v.Dearer) == 0 {
		return
	}
	p.row()
	if v.Encoding == segments.UCS2 {
		p.row("These characters are not in GSM-7, so a segment holds 70 characters in place of 160:")
	} else {
		p.row("These characters count twice:")
	}
	for _, c := range v.Dearer {
		if r, _ := utf8.DecodeRuneInString(c.Character); unicode.IsMark(r) {
			c.Character = "◌" + c.Character
		}
		p.row("  "+c.Code, c.Character, c.Name)
	}
	if v.SegmentsWithout < v.Segments {
		p.row("Without them the text would take " + counted(v.SegmentsWithout, "segment") + ".")
	}
}

func writeHTML(path string, mail preview.Mail) error {
	if mail.HTML == "" {
		return errors.New("this mail has no HTML part: that takes a file such as shipped.email.html.liquid, with the same locale as the plain one")
	}
	// A file has no header to name its encoding, so a browser needs the byte order mark.
	return os.WriteFile(path, []byte("\ufeff"+mail.HTML+"\n"), 0o600)
}

func printMail(p *page, v preview.Mail, htmlPath string) {
	p.row("Subject: " + v.Subject)
	p.row()
	printLines(p, v.Body)
	if v.File != "" {
		p.row()
		p.field("File", v.File)
	}
	if htmlPath != "" {
		p.field("HTML", v.HTMLFile+", written to "+htmlPath)
	} else if v.HTML != "" {
		p.field("HTML", v.HTMLFile+"; add --html FILE to look at it")
	}
}

func printLines(p *page, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.row(line)
	}
}
