#include "core/free_text/reply.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/text.hpp"

namespace clocksmith::free_text {
namespace {

enum class Event : std::uint8_t { nothing, reasoning, reasoned, system, user, assistant, end };

struct Marker {
  std::string_view text;
  Event event;
};

using enum Event;

// These count wherever they stand.
constexpr auto tags = std::to_array<Marker>({{"<think>", reasoning},
                                             {"</think>", reasoned},
                                             {"<thinking>", reasoning},
                                             {"</thinking>", reasoned},
                                             {"<reasoning>", reasoning},
                                             {"</reasoning>", reasoned},
                                             {"<thought>", reasoning},
                                             {"</thought>", reasoned},
                                             {"[think]", reasoning},
                                             {"[/think]", reasoned},
                                             {"◁think▷", reasoning},
                                             {"◁/think▷", reasoned},
                                             {"<seed:think>", reasoning},
                                             {"</seed:think>", reasoned},
                                             {"<|begin_of_thought|>", reasoning},
                                             {"<|end_of_thought|>", reasoned},
                                             {"<|channel>thought", reasoning},
                                             {"<channel|>", reasoned},
                                             {"<|channel|>analysis", reasoning},
                                             {"<|channel|>final", reasoned},
                                             {"<|im_start|>system", system},
                                             {"<|im_start|>user", user},
                                             {"<|im_start|>assistant", assistant},
                                             {"<|start_header_id|>system", system},
                                             {"<|start_header_id|>user", user},
                                             {"<|start_header_id|>assistant", assistant},
                                             {"<start_of_turn>user", user},
                                             {"<start_of_turn>model", assistant},
                                             {"<|user|>", user},
                                             {"<|assistant|>", assistant},
                                             {"[inst]", user},
                                             {"[/inst]", assistant},
                                             {"<|im_end|>", end},
                                             {"<|eot_id|>", end},
                                             {"<end_of_turn>", end},
                                             {"<end_of_utterance>", end},
                                             {"<|endoftext|>", end},
                                             {"</s>", end},
                                             {"<eos>", end},
                                             {"<s>", nothing},
                                             {"<bos>", nothing},
                                             {"<|begin_of_text|>", nothing},
                                             {"<image>", nothing}});

// These are also ordinary words, so they count only at the start of a sentence or with a capital.
constexpr auto speakers = std::to_array<Marker>({{"system:", system},
                                                 {"system\n", system},
                                                 {"user:", user},
                                                 {"user\n", user},
                                                 {"human:", user},
                                                 {"question:", user},
                                                 {"q:", user},
                                                 {"instruction:", user},
                                                 {"用户：", user},
                                                 {"问题：", user},
                                                 {"assistant:", assistant},
                                                 {"assistant\n", assistant},
                                                 {"ai:", assistant},
                                                 {"model\n", assistant}});

std::optional<Marker> marker_at(std::string_view rest, bool may_name_speaker) {
  const auto here = [&](const Marker& marker) { return rest.starts_with(marker.text); };
  if (rest[0] == '<' || rest[0] == '[' || rest.starts_with("◁")) {
    if (const auto* tag = std::ranges::find_if(tags, here); tag != tags.end()) return *tag;
  }
  if (!may_name_speaker) return std::nullopt;
  const auto* speaker = std::ranges::find_if(speakers, here);
  return speaker == speakers.end() ? std::nullopt : std::optional(*speaker);
}

class Conversation {
 public:
  void add(char c) {
    if (reasoning_) return;
    reply_ += c;
    spoken_ = spoken_ || !std::string_view(" \t\r\n#*").contains(c);
  }

  // False once the reply is over.
  bool follow(Event event) {
    if (reasoning_) {
      reasoning_ = event != reasoned;
      return true;
    }
    if (event == reasoning) {
      reasoning_ = true;
    } else if (event == reasoned || (event == assistant && in_prompt_)) {
      // A chat template may open the reasoning itself, so that the text holds only its end.
      *this = {};
    } else if (event == system || event == user) {
      if (asked_ || (spoken_ && !in_prompt_)) return false;
      in_prompt_ = true;
      asked_ = event == user;
    }
    return event != end || in_prompt_;
  }

  std::string reply() && { return std::move(reply_); }

 private:
  std::string reply_;
  bool reasoning_ = false, in_prompt_ = false, asked_ = false, spoken_ = false;
};

}  // namespace

std::string reply_in(std::string_view text) {
  const std::string lowered = lower(text);
  Conversation conversation;
  bool starts_sentence = true;
  for (std::string_view rest = lowered; !rest.empty();) {
    const std::size_t at = text.size() - rest.size();
    const bool capital =
        at > 0 && text[at - 1] == ' ' && text[at] != rest[0] && !text.substr(0, at).ends_with("the ");
    if (const auto marker = marker_at(rest, starts_sentence || capital)) {
      if (!conversation.follow(marker->event)) break;
      conversation.add(' ');
      rest.remove_prefix(marker->text.size());
      starts_sentence = true;
      continue;
    }
    const char c = rest[0];
    if (c != ' ' && c != '*') starts_sentence = std::string_view("\n.?!#").contains(c);
    conversation.add(c);
    rest.remove_prefix(1);
  }
  std::string reply = std::move(conversation).reply();
  constexpr std::string_view opening = "<answer>";
  if (const auto start = reply.rfind(opening, reply.rfind("</answer>")); start != std::string::npos) {
    reply.erase(0, start + opening.size());
    reply.resize(std::min(reply.find("</answer>"), reply.size()));
  }
  return reply;
}

}  // namespace clocksmith::free_text
