package service

import "context"

func (s *Service) addAPI(context.Context) error { return nil }
