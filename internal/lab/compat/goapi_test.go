package compat_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/sendonce/sendonce/"

func TestTheGoAPIOnlyGrows(t *testing.T) { requireOnlyGrown(t, "go.txt", goAPI(t, root)) }

// goAPI describes what the module in dir exports. The examples are for copying, and promise nothing.
func goAPI(t *testing.T, dir string) []string {
	list := exec.CommandContext(t.Context(), "go", "list", "-buildvcs=false", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", module+"...")
	list.Dir = dir
	listed, err := list.Output()
	require.NoError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) == 3 && fields[1] != "main" && !strings.Contains(fields[0], "/internal/") && !strings.Contains(fields[0], "/examples/") {
			exports[fields[0]] = fields[2]
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	var facts []string
	for path := range exports {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				facts = append(facts, describe(pkg.Scope().Lookup(name))...)
			}
		}
	}
	for i, fact := range facts {
		facts[i] = parameterName.ReplaceAllString(fact, "$1")
	}
	return facts
}

// No caller depends on a parameter's name.
var parameterName = regexp.MustCompile(`(\(|, )[#\w]+ `)

// describe gives a struct one line a field, so that it may grow, and an interface
// a single line, because a new method would break those who implement it.
func describe(object types.Object) []string {
	short := func(pkg *types.Package) string { return pkg.Name() }
	name := object.Pkg().Name() + "." + object.Name()
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s = %s", types.ObjectString(object, short), constant.Val().ExactString())}
	}
	named, ok := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !ok {
		return []string{types.ObjectString(object, short)}
	}
	facts := []string{types.ObjectString(object, short)}
	if structure, ok := named.Underlying().(*types.Struct); ok {
		facts = []string{"type " + name + " struct"}
		for i := range structure.NumFields() {
			if field := structure.Field(i); field.Exported() {
				facts = append(facts, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, field.Name(), types.TypeString(field.Type(), short), structure.Tag(i))))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			facts = append(facts, types.ObjectString(method, short))
		}
	}
	return facts
}
