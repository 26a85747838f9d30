package service

import "context"

func (s *Service) addTemplates(context.Context) error { return nil }
