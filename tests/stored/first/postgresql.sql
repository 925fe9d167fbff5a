SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.changes (
    id bigint NOT NULL,
    kind text NOT NULL,
    edit text,
    user_key text,
    created_at double precision NOT NULL
);
CREATE TABLE public.earmark_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.identity (
    id text NOT NULL
);
CREATE TABLE public.interactions (
    id bigint NOT NULL,
    user_key text,
    user_id text,
    item_id text NOT NULL,
    weight double precision NOT NULL,
    source text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.interactions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.interactions_id_seq OWNED BY public.interactions.id;
CREATE TABLE public.sessions (
    key text NOT NULL,
    model text NOT NULL,
    learn boolean NOT NULL,
    status text NOT NULL,
    turn integer NOT NULL,
    actions integer NOT NULL,
    last_action text,
    last_subject text,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    bundle text NOT NULL,
    user_key text,
    opening text NOT NULL,
    history text,
    summary text
);
CREATE TABLE public.turns (
    session text NOT NULL,
    turn integer NOT NULL,
    model text NOT NULL,
    created_at double precision NOT NULL,
    answered text,
    subject text,
    reply_type text,
    unread text,
    reply text,
    said text NOT NULL
);
ALTER TABLE ONLY public.interactions ALTER COLUMN id SET DEFAULT nextval('public.interactions_id_seq'::regclass);
INSERT INTO public.changes VALUES (1, 'put', '{"item_id":"added","name":"Añejo","attributes":{"f0":["new"]},"details":{"description":"Aged."}}', NULL, 1798906638.157614);
INSERT INTO public.changes VALUES (2, 'hide', '{"item_id":"i1","hidden":true}', NULL, 1798906638.1888702);
INSERT INTO public.changes VALUES (3, 'delete', '{"item_id":"i2"}', NULL, 1798906638.211527);
INSERT INTO public.changes VALUES (4, 'erase', NULL, '9eb8a964d0da4eee77b27289bc979451', 1798906638.2258132);
INSERT INTO public.earmark_version VALUES ('0001');
INSERT INTO public.identity VALUES ('669f65801199f64db6723200b7f0fcb6');
INSERT INTO public.interactions VALUES (1, '7cc1d00af8c8eaa9bad72e4598693a48', 'u0', 'added', 2, 'posted', 1798906638.2423782);
INSERT INTO public.interactions VALUES (2, '7cc1d00af8c8eaa9bad72e4598693a48', 'u0', 'i7', 1, 'accepted', 1798906638.2690806);
INSERT INTO public.sessions VALUES ('1a2d730efad8eb1b11887a8c07c911dbe7d1b9a9f7b', 'default', true, 'accepted', 2, 1, 'recommend', NULL, 1798906638.262472, 1798906638.2690806, '4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821', '7cc1d00af8c8eaa9bad72e4598693a48', '{"user_id":"u0","max_turns":1,"k":2}', '[[["added",2.0]],true]', '{"confirmed_attributes":[],"rejected_attributes":[],"rejected_items":[]}');
INSERT INTO public.sessions VALUES ('1a2d730efc139947e884d7944f87f4418207a477c88', 'default', false, 'exhausted', 2, 1, 'recommend', NULL, 1798906638.274502, 1798906638.2897756, '4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821', NULL, '{"max_turns":1,"k":2,"learn":false}', NULL, NULL);
INSERT INTO public.sessions VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 'default', true, 'active', 5, 2, 'choose', 'f0', 1798906638.3134727, 1798906638.4706848, '4739673d1fbfc8fcb3852c1ddecf0210df1a5b144329c6c1489ba9cf1d4d9821', '7cc1d00af8c8eaa9bad72e4598693a48', '{"user_id":"u0","attributes":["f1:v0"],"exclude_items":["i3"],"k":2}', '[[["added",2.0],["i7",1.0]],true]', NULL);
INSERT INTO public.turns VALUES ('1a2d730efad8eb1b11887a8c07c911dbe7d1b9a9f7b', 1, 'default', 1798906638.262472, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i38","name":"Item 38","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d730efad8eb1b11887a8c07c911dbe7d1b9a9f7b', 2, 'default', 1798906638.2690806, 'recommend', NULL, 'accept', NULL, '{"type":"accept","item_id":"i7"}', '{"turn":2,"turns_left":0,"status":"accepted","message":"Item 7 it is. Enjoy!","action":null,"accepted":{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}}}');
INSERT INTO public.turns VALUES ('1a2d730efc139947e884d7944f87f4418207a477c88', 1, 'default', 1798906638.274502, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":0,"status":"active","message":"How about one of these?","action":{"type":"recommend","items":[{"id":"i7","name":"Item 7","matches":[],"misses":[],"details":{}},{"id":"i4","name":"Item 4","matches":[],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d730efc139947e884d7944f87f4418207a477c88', 2, 'default', 1798906638.2897756, NULL, NULL, NULL, NULL, '{"type":"reject"}', '{"turn":2,"turns_left":0,"status":"exhausted","message":"We have run out of turns. You can undo your last answer or start again.","action":null}');
INSERT INTO public.turns VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 1, 'default', 1798906638.3134727, NULL, NULL, NULL, NULL, NULL, '{"turn":1,"turns_left":14,"status":"active","message":"Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]}}');
INSERT INTO public.turns VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 2, 'default', 1798906638.3277705, 'choose', 'f1', 'choose', NULL, '{"type":"choose","attributes":[]}', '{"turn":2,"turns_left":13,"status":"active","message":"All right. How about one of these?","action":{"type":"recommend","items":[{"id":"i23","name":"Item 23","matches":["f1:v0"],"misses":[],"details":{}},{"id":"i22","name":"Item 22","matches":["f1:v0"],"misses":[],"details":{}}]}}');
INSERT INTO public.turns VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 3, 'default', 1798906638.3342106, 'recommend', NULL, 'undo', NULL, '{"type":"undo"}', '{"turn":3,"turns_left":14,"status":"active","message":"One step back. Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]}}');
INSERT INTO public.turns VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 4, 'default', 1798906638.4615858, 'choose', 'f1', 'text', 'zork', '{"type":"text","text":"zork"}', '{"turn":4,"turns_left":14,"status":"active","message":"I did not understand that. Name an option, such as “f1 v3”, or say “none of these” or “skip”. Which of these would you like for the f1? Pick any that fit.","action":{"type":"choose","facet":"f1","options":[{"id":"f1:v3","facet":"f1","value":"v3","count":6},{"id":"f1:v2","facet":"f1","value":"v2","count":5},{"id":"f1:v1","facet":"f1","value":"v1","count":4},{"id":"f1:v4","facet":"f1","value":"v4","count":3}]},"understood":{"replies":[],"ignored":["zork"]}}');
INSERT INTO public.turns VALUES ('1a2d730efd9995994dd2a4825d2f226b300c77b30d5', 5, 'default', 1798906638.4706848, 'choose', 'f1', 'tell', NULL, '{"type":"tell","want":[],"avoid":["f0:v2"],"ranges":{},"forget":[]}', '{"turn":5,"turns_left":13,"status":"active","message":"Which f0 would you like?","action":{"type":"choose","facet":"f0","options":[{"id":"f0:v1","facet":"f0","value":"v1","count":4},{"id":"f0:v3","facet":"f0","value":"v3","count":3},{"id":"f0:v0","facet":"f0","value":"v0","count":4}]}}');
SELECT pg_catalog.setval('public.interactions_id_seq', 2, true);
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.earmark_version
    ADD CONSTRAINT earmark_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.identity
    ADD CONSTRAINT identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.interactions
    ADD CONSTRAINT interactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (session, turn);
CREATE INDEX changes_by_user ON public.changes USING btree (user_key, id) WHERE (user_key IS NOT NULL);
CREATE INDEX interactions_by_user ON public.interactions USING btree (user_key, id) WHERE (user_key IS NOT NULL);
CREATE INDEX sessions_by_bundle ON public.sessions USING btree (bundle);
CREATE INDEX sessions_by_time ON public.sessions USING btree (created_at);
CREATE INDEX sessions_by_user ON public.sessions USING btree (user_key) WHERE (user_key IS NOT NULL);
CREATE INDEX turns_by_subject ON public.turns USING btree (subject, model, reply_type, created_at) WHERE (subject IS NOT NULL);
CREATE INDEX turns_unread ON public.turns USING btree (created_at, model) WHERE (unread IS NOT NULL);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_session_fkey FOREIGN KEY (session) REFERENCES public.sessions(key) ON DELETE CASCADE;
