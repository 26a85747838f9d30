// Package docs holds the pages of the manual that the console serves. It is no part of the public API.
package docs

import _ "embed"

// Runbook is operate/runbook.md.
//
//go:embed operate/runbook.md
var Runbook []byte
