/* Admits a request and computes its response. Whatever refuses it fills the response too. */
#pragma once

#include "server/net/request.h"

/* Checks the token and the declared size, and sets memory aside. */
bool answer_admit(request *r, const request_head *head);

bool answer_take_upload(request *r, const char *bytes, size_t size);

/* For the whole request. False if it needs a worker. */
bool answer_on_loop(request *r);

/* As job.run. */
bool answer_on_worker(job *j, bool is_trial);

void answer_turned_away(request *r);
