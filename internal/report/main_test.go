package report_test

import (
	"testing"

	"github.com/sendonce/sendonce/internal/lab/ledgertest"
	"github.com/sendonce/sendonce/internal/lab/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type store struct {
	ledgertest.Store
}

func newStore(t *testing.T) store {
	book := ledgertest.New(t)

	return store{book}
}
