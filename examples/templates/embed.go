// Package templates holds the example templates, so that the demo can carry them. A shop copies the .liquid files.
package templates

import "embed"

// Files is this folder's templates.
//
//go:embed *.liquid
var Files embed.FS
