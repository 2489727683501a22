"""The wires between a core's parts: for each part in turn, where its inputs come from."""

from amaranth import Mux, Value

from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.protocol.layouts import Kind, Setting
from bellrook.hdl.rules.bitboards import union
from bellrook.hdl.rules.encoding import Piece
from bellrook.hdl.search.stages import plain_stages
from bellrook.hdl.spec.stages import Stage
from bellrook.hdl.spec.techniques import NEED_PRUNE_STATE, NEVER_DEFERRED_MOVES

from .parts import Parts


class Wiring:
    """All but the wires that leave the core."""

    def __init__(self, wires: Wires, parts: Parts) -> None:
        self._wires, self._parts = wires, parts
        self._state, self._switches = parts.controller.state, parts.switchboard.switches
        self._pointer, self._black = parts.position.pointer, parts.position.black
        self._last, self._node = parts.position.frame.last, parts.node.frame
        self._last_squares = parts.position.last_squares
        self._was_null = self._last.is_null() & self._switches.null_move
        self._forget = parts.loader.write.sets(Setting.FORGET)

    def lay(self) -> None:
        self._job()
        self._board()
        self._evaluation()
        self._search()
        self._controller()
        self._stages()
        self._table()
        self._quiet_moves()

    def _job(self) -> None:
        feed, parts, state = self._wires.feed, self._parts, self._state
        loader, controller, counters = parts.loader, parts.controller, parts.counters
        memories = parts.repetition, parts.local, parts.killers, parts.piece_to_history
        wiping = [part.busy for part in memories if part]
        if parts.shared:
            wiping.append(parts.shared.port.status.busy)
        feed(loader, idle=state.idle & ~parts.evaluator.updating, wiping=union(wiping))
        searching = Value.cast(loader.header.kind).matches(Kind.SEARCH, Kind.LOOK_UP)
        feed(parts.switchboard, write=loader.write, searching=searching)

        back_at_top = state.unmake & parts.node.parent.top & ~controller.unwinding
        wanted = Mux(loader.perft, controller.legal, parts.window.improves)
        feed(counters, begin=loader.begin, running=loader.running, counted=controller.counted)
        feed(counters, budget=loader.header.arguments.subtree.budget)
        feed(
            counters, last=self._last_squares, placed=self._last.placed, chosen=back_at_top & wanted
        )

    def _board(self) -> None:
        feed, parts, state, node = self._wires.feed, self._parts, self._state, self._node
        loader, position, generator = parts.loader, parts.position, parts.generator
        pass_on, setup = self._wires.pass_on, loader.header.arguments.setup
        pass_on(generator, position, "move castles")
        pass_on(loader, position, "clear rebase load")
        feed(position, state=state, legal=parts.controller.legal, rules=setup.rules)
        feed(position, mark_unique=loader.play & loader.step.passant_was_legal)
        if parts.preset.chess960:
            feed(position, given_variant=setup.variant)
            feed(generator, given_castles=loader.step.castles)
        else:
            self._wires.tie_off(position, "given_variant")
            self._wires.tie_off(generator, "given_castles")

        pass_on(position, generator, "pointer black edit king opponent_king variant")
        feed(generator, state=state, rules=position.frame.rules)
        feed(generator, given=loader.step.move, take=loader.play)
        feed(generator, in_check=node.in_check, main_search=node.main_search | node.in_check)

        repetition = parts.repetition
        feed(repetition, state=state, black=self._black, ply=self._pointer.ply)
        feed(repetition, move=generator.move, last=self._last)
        feed(repetition, reversible_plies=position.frame.reversible_plies)
        feed(repetition, clear=loader.clear, forget=loader.load, rook_file=position.rook_file)

    def _evaluation(self) -> None:
        feed, parts = self._wires.feed, self._parts
        loader, evaluator = parts.loader, parts.evaluator
        for part in parts.material, evaluator:
            feed(part, state=self._state, last=self._last, clear=loader.clear)
            feed(part, move=parts.generator.move)
        self._wires.join(parts.generator.board, evaluator.board)
        feed(evaluator, pointer=self._pointer, black=self._black)
        self._wires.pass_on(parts.material, evaluator, "phase next_phase")
        self._wires.pass_on(parts.position, evaluator, "king opponent_king extra rook_file")
        feed(evaluator, write=loader.write, wanted=~loader.perft)
        feed(evaluator, terms=Mux(loader.evaluate, loader.header.arguments.terms, -1))

    def _search(self) -> None:
        feed, parts, state, switches = self._wires.feed, self._parts, self._state, self._switches
        loader, controller, generator = parts.loader, parts.controller, parts.generator
        node, reductions, window, pruner = parts.node, parts.reductions, parts.window, parts.pruner
        subtree = loader.header.arguments.subtree

        feed(node, state=state, switches=switches, pointer=self._pointer, checked=generator.checked)
        feed(node, start=loader.start, depth=subtree.depth, again=controller.again)
        feed(node, legal=controller.legal & ~self._was_null, making_null=generator.move.is_null())
        feed(node, was_unsafe=controller.parent.stages.stage > Stage.SAFE)
        feed(node, null_window=window.bounds.null_window, new=reductions.new)

        self._wires.pass_on(node, reductions, "frame parent gives_check")
        feed(reductions, state=state, on=switches.reductions, again=controller.again)
        feed(reductions, late=controller.here.stages.stage >= Stage.SAFE)
        feed(reductions, null_window=window.bounds.null_window)

        # A second pass starts from the window that the first had.
        start = loader.start | controller.second_pass & node.frame.top
        reopen = controller.second_pass & ~node.frame.scout
        feed(window, state=state, pointer=self._pointer, start=start, write=loader.write)
        feed(window, job_alpha=subtree.alpha, job_beta=subtree.beta)
        feed(window, legal=controller.legal, was_null=self._was_null, hold=controller.unwinding)
        feed(
            window, may_stand_pat=controller.may_stand_pat, start_is_final=controller.start_is_final
        )
        feed(window, fast_score=parts.evaluator.fast_score, slow_score=parts.evaluator.slow_score)
        feed(window, reverse_futile=pruner.reverse_futile, scouting=node.scouting)
        feed(window, widen=reopen | controller.again & ~(node.frame.reduced & node.frame.scout))

        self._wires.join(generator.board, pruner.board)
        self._wires.join(window.bounds, pruner.bounds)
        feed(pruner, state=state, switches=switches, phase=parts.material.phase)
        feed(pruner, depth=node.frame.depth, checked=generator.checked, static=window.static)

    def _controller(self) -> None:
        feed, parts, ply = self._wires.feed, self._parts, self._pointer.ply
        loader, controller, generator = parts.loader, parts.controller, parts.generator
        position, window, pruner = parts.position, parts.window, parts.pruner
        feed(controller, begin=loader.begin, play=loader.play, start=loader.start)
        here, parent, facts = controller.here, controller.parent, controller.facts
        feed(here, node=self._node, position=position.frame, progress=generator.progress)
        feed(parent, node=parts.node.parent, position=position.parent, progress=generator.parent)

        for part, names in (
            (loader, "perft evaluate"),
            (parts.counters, "spent"),
            (position, "extra"),
            (generator, "checked exposed found victims_left"),
            (parts.repetition, "may_repeat repeated"),
            (parts.evaluator, "updating"),
            (window, "within_lazy_margin fails_high cutoff"),
            (pruner, "wants_static insufficient_material try_null"),
        ):
            self._wires.pass_on(part, facts, names)
        feed(facts, at_root=ply == 0, at_stack_end=ply == parts.preset.stack_plies - 1)
        feed(facts, repetition_done=parts.repetition.done, evaluated=parts.evaluator.ready)
        feed(facts, prunes=(self._switches.as_value() & NEED_PRUNE_STATE.value).any())
        feed(facts, limits_captures=self._switches.late_moves)
        feed(facts, pruned=window.table_cutoff | pruner.reverse_futile)
        feed(facts, reverse_futile=pruner.reverse_futile & ~window.table_cutoff)

    def _stages(self) -> None:
        wires, feed, parts = self._wires, self._wires.feed, self._parts
        controller, generator, facts = parts.controller, parts.generator, parts.controller.facts
        stages, stage_filter = parts.stages, parts.stage_filter
        if not (stages and stage_filter):
            for frames in controller.here, controller.parent:
                plain = plain_stages(wires.m, frames.node.main_search, frames.progress.quiet)
                feed(frames, stages=plain)
            wires.tie_off(generator, "steering")
            wires.tie_off(facts, "staged losing_only wrong_stage")
            return

        for part in stages, stage_filter:
            feed(part, state=self._state, switches=self._switches)
            wires.pass_on(self._node, part, "main_search in_check")
        wires.pass_on(parts.pruner, stages, "futile skips_unsafe")
        feed(stages, pointer=self._pointer, has_table_move=facts.has_table_move)
        feed(stages, pawn_defended=stage_filter.pawn_defended)
        feed(controller.here, stages=stages.frame)
        feed(controller.parent, stages=stages.parent)

        wires.join(generator.board, stage_filter.board)
        wires.join(stage_filter.steering, generator.steering)
        feed(stage_filter, black=self._black, opponent_king=parts.position.opponent_king)
        feed(stage_filter, move=generator.move, frame=stages.frame, present=generator.present)
        feed(facts, staged=1)
        wires.pass_on(stage_filter, facts, "losing_only wrong_stage")

    def _table(self) -> None:
        wires, feed, parts, state = self._wires, self._wires.feed, self._parts, self._state
        loader, window, controller = parts.loader, parts.window, parts.controller
        table, local, shared = parts.table, parts.local, parts.shared
        if not (table and local and shared):
            wires.tie_off(window, "table_cutoff table_score")
            wires.tie_off(controller.facts, "table_cutoff has_table_move wants_probe probe_done")
            wires.tie_off(parts.counters, "found looked_up")
            for frames in controller.here, controller.parent:
                wires.tie_off(frames, "unfinished")
            if parts.stage_filter:
                wires.tie_off(parts.stage_filter, "table_move")
            return

        wires.join(window.bounds, table.bounds)
        wires.pass_on(window, table, "best fails_high raises_alpha")
        feed(table, state=state, switches=self._switches, abdada=parts.switchboard.abdada)
        feed(table, pieces_key=parts.repetition.key, look_up=loader.look_up)
        feed(table, arriving_pieces_key=parts.repetition.arriving_key)
        feed(table, pointer=self._pointer, black=self._black, rules=parts.position.frame.rules)
        feed(table, last=self._last_squares, depth=self._node.depth)
        feed(table, passant_open=parts.generator.passant_open, unwinding=controller.unwinding)
        is_late = self._node.scout | (parts.node.parent.tried >= NEVER_DEFERRED_MOVES)
        feed(table, deferrable=~self._node.top & is_late)
        feed(table, futile=parts.pruner.futile, pruned=controller.facts.pruned)

        wires.pass_on(table, local, "arriving_key key store")
        feed(local, probe=state.find_captures, forget=self._forget)
        feed(table, local_hit=local.hit, local_entry=local.entry)

        wires.pass_on(table, shared, "key store")
        feed(shared, probing=state.probe_shared, depth=self._node.depth)
        feed(shared, new_root=loader.load, forget=self._forget)
        feed(table, shared_hit=shared.hit, shared_entry=shared.entry)
        wires.pass_on(shared, table, "available busy replaceable")

        feed(window, table_cutoff=table.table_cutoff, table_score=table.score)
        wires.pass_on(table, controller.facts, "table_cutoff has_table_move wants_probe")
        feed(controller.facts, probe_done=shared.probe_done)
        feed(controller.here, unfinished=table.unfinished)
        feed(controller.parent, unfinished=table.parent_unfinished)
        feed(parts.stage_filter, table_move=table.table_move)
        feed(parts.counters, found=table.found.move, looked_up=state.prune & loader.look_up)

    def _quiet_moves(self) -> None:
        wires, feed, parts, last = self._wires, self._wires.feed, self._parts, self._last
        killers, parent = parts.killers, parts.node.parent
        to_square_history, piece_to_history = parts.to_square_history, parts.piece_to_history
        controller, cutoff = parts.controller, parts.window.cutoff
        quiet = (last.captured == Piece.NONE) & (last.placed == last.piece) & ~last.is_null()
        learns = quiet & parent.main_search & ~parent.in_check & ~controller.unwinding
        if killers:
            feed(killers, state=self._state, ply=self._pointer.ply, forget=self._forget)
            feed(killers, last=self._last_squares, cutoff=self._switches.killers & learns & cutoff)
            feed(parts.stage_filter, killers=killers.moves)
        elif parts.stage_filter:
            wires.tie_off(parts.stage_filter, "killers")

        if not (to_square_history and piece_to_history):
            wires.tie_off(parts.generator, "history_squares")
            wires.tie_off(parts.reductions, "history has_history")
            return
        for part in to_square_history, piece_to_history:
            feed(part, state=self._state, on=self._switches.history, forget=self._forget)
            feed(part, black=self._black, cutoff=learns & cutoff)
        fails = learns & controller.legal & ~cutoff
        safe = controller.parent.stages.stage == Stage.SAFE
        feed(to_square_history, frame=controller.here.stages, target=last.target)
        feed(to_square_history, fails=fails & safe)
        feed(parts.generator, history_squares=to_square_history.history_squares)
        feed(piece_to_history, move=parts.generator.move, last=last, fails=fails)
        wires.pass_on(piece_to_history, parts.reductions, "history has_history")
