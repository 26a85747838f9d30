package console

import (
	"bytes"
	"html/template"
	"net/http"
	"net/url"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/sendonce/sendonce/docs"
)

// manual is where the runbook's links to other pages lead.
var manual = url.URL{Scheme: "https", Host: "github.com", Path: "/sendonce/sendonce/blob/main/docs/operate/"}

// runbookHTML is this build's own runbook, so it fits the alarms and needs no other site.
var runbookHTML = sync.OnceValues(func() (template.HTML, error) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	document := markdown.Parser().Parse(text.NewReader(docs.Runbook))
	if err := ast.Walk(document, linkToManual); err != nil {
		return "", err
	}
	var html bytes.Buffer
	err := markdown.Renderer().Render(&html, docs.Runbook, document)
	return template.HTML(html.String()), err //nolint:gosec // The source is ours, and goldmark leaves raw HTML out.
})

func linkToManual(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if link, ok := node.(*ast.Link); ok && entering && !bytes.HasPrefix(link.Destination, []byte("#")) {
		target, err := manual.Parse(string(link.Destination))
		if err != nil {
			return ast.WalkStop, err
		}
		link.Destination = []byte(target.String())
	}
	return ast.WalkContinue, nil
}

type runbookPage struct {
	frame
	HTML template.HTML
}

func (c *console) runbook(w http.ResponseWriter, r *http.Request) error {
	html, err := runbookHTML()
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "runbook", runbookPage{frameFor(w, r, "Runbook", "runbook"), html})
}
