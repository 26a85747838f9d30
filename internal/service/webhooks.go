package service

import (
	"context"

	"github.com/riverqueue/river"
)

func (s *Service) addWebhooks(context.Context, *river.Config) error { return nil }
