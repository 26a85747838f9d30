package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var (
	repository  = os.DirFS("..")
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	imageTag    = regexp.MustCompile(`<img src="([^"]+)"`)
	namedPage   = regexp.MustCompile(`\bdocs/[\w/-]+\.(?:md|json|png)(?:#[\w-]+)?`)
)

// page is what a Markdown file links to, and the anchors that GitHub gives its headings.
type page struct{ links, anchors []string }

func readPage(t *testing.T, source []byte) (p page) {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	}))
	for _, image := range imageTag.FindAllSubmatch(source, -1) {
		p.links = append(p.links, string(image[1]))
	}
	return p
}

// follow says why a link in the file from leads nowhere.
func follow(pages map[string]page, from, link string) error {
	target, err := url.Parse(link)
	if err != nil || target.IsAbs() {
		return err
	}
	name := from
	if target.Path != "" {
		name = path.Join(path.Dir(from), target.Path)
	}
	if target.Fragment != "" && !slices.Contains(pages[name].anchors, target.Fragment) {
		return fmt.Errorf("%s has no heading %q", name, target.Fragment)
	}
	_, err = fs.Stat(repository, name)
	return err
}

func TestEveryLinkToTheManualAndWithinItLeadsSomewhere(t *testing.T) {
	pages, named := map[string]page{}, map[string][]string{}
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "dist", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !slices.Contains([]string{"", ".md", ".go", ".html", ".yml", ".json", ".service"}, path.Ext(name)):
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if path.Ext(name) == ".md" {
			pages[name] = readPage(t, source)
		} else if !slices.Contains(source, 0) { // A binary that was built in the checkout may be old.
			named[name] = namedPage.FindAllString(string(source), -1)
		}
		return err
	}))
	require.NotEmpty(t, pages["README.md"].links)
	require.NotEmpty(t, named["deploy/alerts.yml"])

	for name, p := range pages {
		for _, link := range p.links {
			assert.NoError(t, follow(pages, name, link), "%s links to %s", name, link)
		}
	}
	for name, links := range named {
		for _, link := range links {
			assert.NoError(t, follow(pages, ".", link), "%s names %s", name, link)
		}
	}
}
